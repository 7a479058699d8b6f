# ---
# jupyter:
#   replication:
#     needs: []
#     reads: []
#     quick: {samples: 8, fractions: [0.001, 0.01, 0.05, 0.1, 0.3, 0.5, 0.9, 0.99], sources: [0.01, 0.05]}
# ---

# %% [markdown]
# # Experiment B2: keeping the source sample in the population
#
# An owner who grows a population from a sample need not throw the sample away: those people really are in the population.
# {cite:t}`elliot2023` name this variant B2, but give no results for it.
# This chapter runs it, with the exhibits of {doc}`Experiment B </notebooks/experiments/b>`, and asks whether keeping them changes the answer.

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

from replication.chapters import Chapter, number, say
from replication.narration import experiments as show
from replication.narration.diagram import design_diagram
from replication.narration.similarity import largest_gap
from replication.reading.study import experiment_population
from replication.scoring import score_release, score_samples, summarise
from replication.scoring.samples import source_samples
from replication.scoring.utility import as_in_2023
from replication.synthesis.methods import releases

chapter = Chapter("b2", data, study, synthetic, seed, quick, build)

# %% [markdown]
# ## The design
#
# The source sample is kept, and topped up with synthetic records to the size of the original.

# %% tags=["hide-input"]
chapter.figure(
    design_diagram("Source\nsample", "keep, and top up"),
    "design",
    "The data in Experiment B2.",
    alt="The original population gives a source sample, which is topped up with synthetic records to make a population. Both populations give samples, whose scores are compared.",
    source="Diagram: no data",
)

# %% [markdown]
# ## The populations
#
# The source samples and the synthetic records are those of Experiment B.
# Each source sample takes the place of as many synthetic records, so the two experiments differ in nothing else.

# %%
population, design = experiment_population(chapter.people, chapter.study)
seen = source_samples(population, sources, seed)
grown = {
    name: next(releases(sample, design, method, rows=len(population), seed=seed))
    for name, sample in seen.items()
}
topped_up = {
    name: pd.concat([sample, grown[name].iloc[len(sample) :]], ignore_index=True)
    for name, sample in seen.items()
}

# %% tags=["narrative"]
say(show.small_sources(len(population), sources))
whole = {
    show.population_label(name): {"Records kept": len(seen[name])}
    | {title: scores[measure] for measure, title in show.MEASURES.items()}
    for name, people in topped_up.items()
    for scores in [as_in_2023(score_release(population, people, design))]
}
if whole:
    chapter.table(
        pd.DataFrame.from_dict(whole, orient="index").rename_axis("Population"),
        "populations",
        "Each population, scored against the original, as in Tables 1 and 2 of Experiment B.",
    )

# %% [markdown]
# ## Samples from each
#
# The samples are scored as in Experiment B, whose own scores are reused for comparison.


# %%
def experiment(populations):
    scores = {
        name: chapter.cached(score_samples, people, design, fractions, samples, seed)
        for name, people in ({"original": population} | populations).items()
    }
    return summarise(scores, method)


results, without = experiment(topped_up), experiment(grown)
chapter.save("experiment_b2", results)

# %% tags=["narrative"]
say(show.unscored(results))

# %% tags=["hide-input"]
measures = ["utility", "marginal_tcap"]
alone = {"Experiment B2": results}
both = {"B2: with the source sample": results, "B: without it": without}
chapter.figure(
    show.against_fraction(alone, measures),
    "curves",
    "Utility and risk by sampling fraction, with bars of one standard deviation.",
    alt="Mean utility and mean marginal TCAP against the sampling fraction, with a line for the original and for each topped-up population.",
)
chapter.figure(
    show.ru_map(both),
    "ru-map",
    "The risk-utility (R-U) map, with and without the source sample.",
    alt="Marginal TCAP against utility for each population, in Experiment B2 on the left and Experiment B on the right.",
)

# %% [markdown]
# ## Does the source sample help?
#
# The two experiments are compared population by population and fraction by fraction.

# %%
utility, risk = (largest_gap(results, measure, margin) for measure in measures)
risk_without = largest_gap(without, "marginal_tcap", margin)
change = (results.marginal_tcap - without.marginal_tcap)[results.population != "original"]
gain = abs(risk_without.worst) - abs(risk.worst)

# %% tags=["hide-input"]
chapter.figure(
    show.against_fraction(both, measures, "_bias", margin),
    "bias",
    "Signed bias, with and without the source sample. The grey band is the margin.",
    alt="Bias in utility and in marginal TCAP against the sampling fraction, in Experiment B2 on the left and Experiment B on the right.",
)

# %% tags=["narrative"]
little = None if pd.isna(gain) else bool(abs(gain) <= margin)
if little is None:
    answer = "**These data give no risk to compare.** " + show.small_sources(
        len(population), sources
    )
else:
    effect = "makes little difference to" if little else "reduces" if gain > 0 else "increases"
    answer = (
        f"**Keeping the source sample {effect} the bias in risk.**\n\n"
        f"- The largest bias in marginal TCAP is {number(risk.worst, '+.3f')} with it and "
        f"{number(risk_without.worst, '+.3f')} without.\n"
        f"- The most that it moves marginal TCAP, in any population at any fraction, is {change.abs().max():.3f}."
    )
chapter.verdict(f"{answer}\n\n- {utility.sentence}")
chapter.conclude(
    "When a population is grown from a sample, keeping that sample in it makes little difference to its error about disclosure risk.",
    little,
    f"largest bias {number(risk.worst, '+.3f')} with it, {number(risk_without.worst, '+.3f')} without",
)
say(
    f"A change in the largest bias of no more than the margin, {margin:g}, counts as little. "
    f"The records kept are at most {show.percent(max(sources))} of a population, "
    "and the rest were made from them."
)

# %% [markdown]
# ## The errors and the numbers

# %% tags=["hide-input"]
chapter.figure(
    show.against_fraction(alone, measures, "_mae"),
    "mae",
    "Mean absolute error (MAE) by sampling fraction, with bars of one standard deviation. The control compares each original sample with the mean of the others.",
    alt="Mean absolute error of utility and of marginal TCAP against the sampling fraction, for each topped-up population and for the control.",
)
for measure in measures:
    for name, caption, digits, table in show.appendix(alone, [measure]):
        caption = f"{show.MEASURES[measure]}: {caption}."
        chapter.table(table, f"{measure}-{name}", caption, digits, fold=True)

# %% [markdown]
# ## Limits
#
# - The paper describes B2 in one sentence. Topping the sample up to the original's size is this book's reading, and there is no published figure to set beside it.
# - A B2 population holds original records, so it is for the owner's own use and must never be released.
# - The limits of {doc}`Experiment B </notebooks/experiments/b>` apply here too.
