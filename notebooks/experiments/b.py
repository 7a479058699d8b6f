# ---
# jupyter:
#   replication:
#     needs: []
#     reads: []
#     quick: {samples: 8, fractions: [0.001, 0.01, 0.05, 0.1, 0.3, 0.5, 0.9, 0.99], sources: [0.01, 0.05]}
# ---

# %% [markdown]
# # Experiment B: a synthetic population grown from a small sample
#
# Most data owners hold a sample, not the population.
# The second experiment of {cite:t}`elliot2023` grows a full-sized synthetic population from such a sample, and asks whether *its* samples show the utility and risk that real ones would have.
# Figures, tables and appendices keep the paper's numbers and letters; the rest are added here.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
samples = 100  # drawn at each fraction
# fmt: off
fractions = [0.001, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.2, 0.3,
             0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.96, 0.97, 0.98, 0.99]
# fmt: on
sources = [0.01, 0.02, 0.03, 0.04, 0.05]  # the fractions that the synthesiser sees
method = "cart"  # the synthesiser
margin = 0.02  # the largest bias that still counts as similar

# %% tags=["hide-input"]
import pandas as pd

from replication.chapters import Chapter, count, number, say
from replication.narration import experiments as show
from replication.narration.diagram import design_diagram
from replication.narration.similarity import largest_gap
from replication.reading.published import published
from replication.reading.study import experiment_population
from replication.scoring import score_release, score_samples, summarise
from replication.scoring.samples import source_samples
from replication.scoring.utility import as_in_2023
from replication.synthesis.methods import releases

chapter = Chapter("b", data, study, synthetic, seed, quick, build)
has_paper = chapter.has("sar1991")

# %% [markdown]
# ## The design
#
# The design is that of {doc}`Experiment A </notebooks/experiments/a>`, except that the synthesiser sees only a *source sample*.
# The original population is kept back, to show what the right answer would have been.

# %% tags=["hide-input"]
chapter.figure(
    design_diagram("Source\nsample"),
    "design",
    "**Figure 2.** The data in Experiment B.",
    alt="The original population gives a source sample, which gives a synthetic population. Both populations give samples, whose scores are compared.",
    source="Diagram: no data",
)

# %% [markdown]
# ## The synthetic populations
#
# One source sample is drawn at each size, and each is grown to the size of the original.
# In the tables and figures, “From 1%” is the population grown from a 1% source sample.

# %%
population, design = experiment_population(chapter.people, chapter.study)
seen = source_samples(population, sources, seed)
grown = {
    name: next(releases(sample, design, method, rows=len(population), seed=seed))
    for name, sample in seen.items()
}
against_original = {
    name: as_in_2023(score_release(population, people, design)) for name, people in grown.items()
}

# %% tags=["narrative"]
say(show.small_sources(len(population), sources))
sizes = pd.DataFrame({"records": {name: len(sample) for name, sample in seen.items()}})
whole = pd.DataFrame(against_original, index=list(show.MEASURES), dtype=float).T
for mine, headings, digits, number_in_paper, caption in [
    (sizes, {"records": "Records"}, ",.0f", 1, "The size of each source sample"),
    (whole, show.MEASURES, ".3f", 2, "Each synthetic population, scored against the original"),
]:
    theirs = published(f"elliot-table{number_in_paper}")
    theirs.index = "from_" + theirs.pop("source_pct").astype(str) + "pct"
    table = pd.concat(show.beside(mine, theirs if has_paper else None, chapter.simulated), axis=1)
    table = table.rename(index=show.population_label, columns=headings).rename_axis("Population")
    if seen:
        chapter.table(
            table if has_paper else table.droplevel(0, axis=1),
            f"table-{number_in_paper}",
            f"**Table {number_in_paper}.** {caption}.",
            digits,
        )

# %% [markdown]
# ## Samples from each
#
# Each population's samples are scored against that population, since the owner has no other.

# %%
scores = {
    name: chapter.cached(score_samples, people, design, fractions, samples, seed)
    for name, people in ({"original": population} | grown).items()
}
results = summarise(scores, method)
chapter.save("experiment_b", results)

# %% tags=["narrative"]
say(show.unscored(results))
panels = show.beside(results, show.printed("C", "D") if has_paper else None, chapter.simulated)
say(show.reading_note(panels, chapter.simulated))

# %% tags=["hide-input"]
measures = ["utility", "marginal_tcap"]
chapter.figure(
    show.against_fraction(panels, measures),
    "curves",
    "**Figure 5.** Utility and risk by sampling fraction, with bars of one standard deviation.",
    alt="Mean utility and mean marginal TCAP against the sampling fraction, with a line for the original and for each synthetic population.",
)
chapter.figure(
    show.ru_map(panels),
    "ru-map",
    "**Figure 6.** The risk-utility (R-U) map. The labels give some of the sampling fractions.",
    alt="Marginal TCAP against utility, with a line for the original and for each synthetic population.",
)

# %% [markdown]
# ## How far apart are they?
#
# Curves can share a shape and still mislead an owner who reads a number from them.
# The signed bias shows the gap itself, and the margin of Experiment A says whether it is small.

# %%
utility, risk = (largest_gap(results, measure, margin) for measure in measures)

# %% tags=["hide-input"]
chapter.figure(
    show.against_fraction(panels, measures, "_bias", margin),
    "bias",
    "Signed bias: the mean of the synthetic samples minus that of the original's. The grey band is the margin.",
    alt=f"Bias against the sampling fraction, with a line for each synthetic population. {utility.sentence} {risk.sentence}",
)

# %% tags=["narrative"]
mostly_higher = risk.higher >= 0.75 * risk.cells
overstates = None if risk.similar is None else not risk.similar and risk.worst > 0 and mostly_higher
if not risk.cells:
    answer = "These data give no risk to compare. " + show.small_sources(len(population), sources)
elif overstates:
    answer = "A population grown from a small sample overstates the risk of samples."
else:
    answer = {
        True: "A population grown from a small sample gives the risk of samples to within the margin.",
        False: "A population grown from a small sample misjudges the risk of samples.",
        None: "These samples cannot settle whether the risk is biased.",
    }[risk.similar]
chapter.verdict(f"**{answer.strip()}**\n\n- {risk.sentence}\n- {utility.sentence}")
chapter.conclude(
    "A synthetic population grown from a small sample overstates the disclosure risk of releasing a sample.",
    overstates,
    f"higher in {risk.higher} of {risk.cells} comparisons; largest bias {number(risk.worst, '+.3f')}",
)
say(
    "There is one comparison for each synthetic population at each fraction. Risk counts as "
    "*overstated* if the largest bias is upwards and outside the margin, and at least three "
    "quarters of the biases are upwards."
)
if has_paper:
    biases = show.printed("D").query("population != 'original'").marginal_tcap_bias
    say(
        f"In the paper's own tables, for the real SAR, risk is higher in {(biases > 0).sum()} of "
        f"{count(len(biases), 'comparison')}, by up to {biases.max():.3f}."
    )

# %% [markdown]
# ## Appendices C and D: the errors and the numbers
#
# The control compares each original sample with the mean of the others.
# It is the mean absolute error (MAE) that a perfect synthetic population would still have.

# %% tags=["hide-input"]
chapter.figure(
    show.against_fraction(panels, measures, "_mae"),
    "mae",
    "**Appendices C and D.** Mean absolute error by sampling fraction, with bars of one standard deviation.",
    alt="Mean absolute error of utility and of marginal TCAP against the sampling fraction, for each synthetic population and for the control.",
)
for letter, measure in zip("CD", measures, strict=True):
    for name, caption, digits, table in show.appendix(panels, [measure]):
        caption = f"**Appendix {letter}.** {show.MEASURES[measure]}: {caption}."
        chapter.table(table, f"appendix-{letter.lower()}-{name}", caption, digits, fold=True)

# %% [markdown]
# ## Limits
#
# - There is one source sample of each size, as in the paper, so the order of the lines may be due to chance. {doc}`A later chapter </notebooks/beyond/trusting_b>` draws several, and tries to remove the bias.
# - The comparisons share their populations, so they are not independent tests.
# - The owner is assumed to know the population's size, and to hold a simple random sample of it.
