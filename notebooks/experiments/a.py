# ---
# jupyter:
#   replication:
#     needs: []
#     reads: []
#     quick: {samples: 8, fractions: [0.001, 0.01, 0.05, 0.1, 0.3, 0.5, 0.9, 0.99]}
# ---

# %% [markdown]
# # Experiment A: a synthetic population made from the whole original
#
# A data owner who releases a sample wants to know how useful and how risky it is, and both depend on a population that is seldom at hand.
# {cite:t}`elliot2023` ask whether a synthetic population can take its place.
# Their first experiment gives the synthesiser every advantage, by letting it see the whole original.
# Figures and appendices keep the paper's numbers and letters; the rest are added here.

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
method = "cart"  # the synthesiser
margin = 0.02  # the largest bias that still counts as similar

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

from replication.chapters import Chapter, count, number, say
from replication.narration import experiments as show
from replication.narration import style
from replication.narration.diagram import design_diagram
from replication.narration.similarity import all_similar, largest_gap
from replication.reading.published import published
from replication.reading.study import SMALLEST_SHOWN, experiment_population
from replication.scoring import score_release, score_samples, summarise
from replication.scoring.utility import as_in_2023
from replication.synthesis.methods import releases

chapter = Chapter("a", data, study, synthetic, seed, quick, build)
has_paper = chapter.has("sar1991")

# %% [markdown]
# ## The design
#
# Samples of each size are drawn from the original population and scored against it.
# The same is done with the synthetic population, whose samples are scored against *it*, never against the original.
# So the experiment compares two relationships, not two data sets.
# Utility is the mean of two ratios of counts and an interval overlap; risk is the targeted correct attribution probability (TCAP), rescaled so that guessing scores 0.
# The {doc}`page on measures </book/methods/measures>` defines them.

# %% tags=["hide-input"]
chapter.figure(
    design_diagram(),
    "design",
    "**Figure 1.** The data in Experiment A.",
    alt="The original population gives a synthetic one. Each gives samples, whose scores are compared.",
    source="Diagram: no data",
)

# %% [markdown]
# ## The two populations
#
# The study file says which people and variables make up the original population.
# One synthetic population of the same size is made from it, and scored once against it.

# %%
population, design = experiment_population(chapter.people, chapter.study)
copy = next(releases(population, design, method, seed=seed))
whole = as_in_2023(score_release(population, copy, design))

# %% tags=["narrative"]
say(
    f"The original has {count(len(population), 'record')} and "
    f"{count(population.shape[1], 'variable')}. Against it, the population made by `{method}` has a "
    f"utility of {number(whole['utility'], '.3f')}, and its marginal TCAP is "
    f"{number(whole['marginal_tcap'], '.3f')}. "
    + " ".join(dict.fromkeys(whole["undefined"].get(name, "") for name in ("marginal_tcap", "cio")))
)
here = "Here, on simulated data" if chapter.simulated else "Here"


def smallest_category(target):
    """A baseline can give back the size of a rare category, so protected data may not show it."""
    return population.groupby(target, dropna=False).size().min()


facts = {
    "Utility": (whole["utility"], "expA_utility"),
    "TCAP": (whole["tcap"], None),
    "Marginal TCAP": (whole["marginal_tcap"], "expA_marginal_tcap"),
    "Mean baseline": (whole["baseline"], "baseline_original"),
    **{
        f"Baseline: {design.title_of(row['target'])}": (
            row["baseline"],
            f"baseline_{row['target']}",
        )
        for row in whole["targets"]
        if not chapter.source.protected or smallest_category(row["target"]) >= SMALLEST_SHOWN
    },
    "Coverage (people matched)": (whole["coverage"], None),
}
table = pd.DataFrame(facts, index=[here, show.AS_PUBLISHED]).T.rename_axis("Score")
if has_paper:
    quoted = published("elliot-text-figures").set_index("name").value
    table[show.AS_PUBLISHED] = table[show.AS_PUBLISHED].map(quoted)
chapter.table(
    table[[show.AS_PUBLISHED] * has_paper + [here]],
    "whole",
    "The synthetic population, scored against the original. A baseline is the chance of guessing a target from its distribution alone.",
)
if has_paper and chapter.simulated:
    say(
        "The stand-in is fitted to the published baselines, so those agree by construction. "
        "It is not fitted to the published utility or risk, which need not agree."
    )

missing = population.isna().sum()
rare = missing.between(1, SMALLEST_SHOWN - 1) | (len(population) - missing).between(
    1, SMALLEST_SHOWN - 1
)
variables = pd.DataFrame(
    {
        "Description": {name: design.title_of(name) for name in population},
        "Values": population.nunique(),
        "Missing": missing.mask(rare & chapter.source.protected),
    }
).rename_axis("Variable")
if has_paper:
    listed = published("elliot-appendixA-variables").set_index("variable")
    variables["Values, as published"] = listed.n_values
    variables["Missing, as published"] = listed.n_missing
chapter.table(
    variables,
    "appendix-a",
    "**Appendix A.** The original population's variables, in the order of synthesis."
    + " A dash hides a count that would describe very few people." * chapter.source.protected,
    formats=",.0f",
    fold=True,
)

# %% [markdown]
# ## Samples from each
#
# Every sample is drawn without replacement.
# The same samples of the original serve all three experiments.
# `summarise` takes the mean at each fraction, and each sample's error from the mean of the original's samples of that size.

# %%
scores = {
    name: chapter.cached(score_samples, people, design, fractions, samples, seed)
    for name, people in {"original": population, "synthetic": copy}.items()
}
results = summarise(scores, method)
chapter.save("experiment_a", results)

# %% tags=["narrative"]
say(show.unscored(results))
panels = show.beside(results, show.printed("B") if has_paper else None, chapter.simulated)
say(show.reading_note(panels, chapter.simulated))

# %% tags=["hide-input"]
chapter.figure(
    show.ru_map(panels),
    "ru-map",
    "**Figure 3.** The risk-utility (R-U) map. Each point is the mean of the samples at one fraction, and the labels give some of the fractions.",
    alt="Marginal TCAP against utility, with one line for the original's samples and one for the synthetic population's.",
)

# %% [markdown]
# ## How far apart are they?
#
# The paper reports the mean absolute error (MAE), which mixes two things: a real difference between the populations, and the scatter of one sample about its own mean.
# The control shows the scatter alone, by comparing each original sample with the mean of the others.
# Only where the synthetic line rises above the control does the MAE say anything about synthesis.

# %% tags=["hide-input"]
measures = ["utility", "marginal_tcap"]
chapter.figure(
    show.against_fraction(panels, measures, "_mae"),
    "mae",
    "**Figure 4.** Mean absolute error by sampling fraction, with bars of one standard deviation.",
    alt="Mean absolute error of utility and of marginal TCAP against the sampling fraction, for synthetic samples and for the control.",
)

# %% [markdown]
# The signed bias removes the scatter and keeps the direction, which matters to a data owner: overstated risk wastes data, and understated risk exposes people.
# The paper sets no threshold for similarity.
# Here two populations are *similar* if no bias exceeds the parameter `margin`.
# Its default is a round number just wide enough to admit the paper's own result, so *similar* means about as close as the authors found.

# %%
utility, risk = (largest_gap(results, measure, margin) for measure in measures)

# %% tags=["hide-input"]
chapter.figure(
    show.against_fraction(panels, measures, "_bias", margin),
    "bias",
    "Signed bias: the mean of the synthetic samples minus that of the original's. The grey band is the margin.",
    alt=f"Bias against the sampling fraction, over a band that marks the margin. {utility.sentence} {risk.sentence}",
)

# %% tags=["narrative"]
similar = all_similar([utility, risk])
answer = {
    True: f"Samples of the synthetic population score like the original's, {'narrowly ' * (utility.narrow or risk.narrow)}within the margin.",
    False: "Samples of the synthetic population differ from the original's by more than the margin.",
    None: "Whether samples of the synthetic population score like the original's is too close to call.",
}[similar]
if similar is None and not risk.cells:
    answer = "These data give no risk to compare, so the question stays open."
chapter.verdict(f"**{answer}**\n\n- {utility.sentence}\n- {risk.sentence}")
chapter.conclude(
    "Samples of a synthetic population made from all the records are as useful and as risky as samples of the original.",
    similar,
    f"largest bias {number(utility.worst, '+.4f')} in utility and {number(risk.worst, '+.4f')} in risk, against a margin of {margin:g}",
)
if has_paper:
    largest = show.printed("B")[["utility_bias", "marginal_tcap_bias"]].abs().max()
    say(
        f"In the paper's own tables, for the real SAR, the largest biases are {largest.iloc[0]:.3f} "
        f"in utility and {largest.iloc[1]:.3f} in marginal TCAP."
    )

# %% [markdown]
# ## What the scores of small samples are made of
#
# Two conventions can flatter the utility of a small sample.
# A two-way cell that is empty in both files counts as perfect agreement.
# A coefficient is *separated* when everyone in a category has the same outcome: it has no finite estimate, yet its unbounded interval scores one half.
# (An *absent* coefficient, whose category is not in the sample, scores 0.)
# The risk of a small sample needs care too, since TCAP is a rate among the people whom the intruder can match.

# %% tags=["hide-input"]
own = results[(results.population == "original") & (results.samples > 0)].set_index("fraction")
terms = own.terms.where(own.terms > 0)
parts = {
    "Two-way ratio of counts": {
        "All cells": own.roc_two_way,
        "Without cells empty in both": own.roc_two_way_occupied,
    },
    "Share of regression terms": {
        "Separated": own.separated_terms / terms,
        "Absent": own.absent_terms / terms,
    },
    "The intruder's success": {"TCAP": own.tcap, "Coverage (people matched)": own.coverage},
}
figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.2), sharey=True)
for axis, (title, lines) in zip(axes, parts.items(), strict=True):
    for (label, line), marker in zip(lines.items(), style.MARKERS, strict=False):
        axis.plot(line, marker=marker, markersize=3, label=label)
    show.fraction_axis(axis, "Sampling fraction")
    axis.tick_params(axis="x", labelsize=7.5)
    axis.set(title=title, ylim=(-0.03, 1.25), yticks=[0, 0.25, 0.5, 0.75, 1])
    axis.legend(loc="upper left", borderaxespad=0.1, fontsize=8)
chapter.figure(
    figure,
    "parts",
    "Parts of the scores of the original's samples, by sampling fraction (logit scale). Each runs from 0 to 1.",
    alt="Three panels: the two-way ratio with and without jointly empty cells; the shares of separated and absent terms; and TCAP beside its coverage.",
)

# %% tags=["narrative"]
if len(own):
    least = own.iloc[0]
    words = (
        f"In samples of {show.percent(least.name)}, dropping the jointly empty cells takes the "
        f"two-way ratio from {number(least.roc_two_way)} to {number(least.roc_two_way_occupied)}."
    )
    if least.terms:
        words += (
            f" Of {count(int(least.terms), 'regression term')}, on average "
            f"{least.separated_terms:.1f} are separated and {least.absent_terms:.1f} absent."
        )
    if least.unscored_terms:
        words += (
            f" The population itself cannot estimate {count(int(least.unscored_terms), 'further term')},"
            " which no sample is scored on."
        )
    if pd.notna(least.tcap):
        words += f" A TCAP of {least.tcap:.2f} applies to the {least.coverage:.1%} of people who are matched."
    say(words)

# %% [markdown]
# ## Appendix B: the numbers

# %% tags=["hide-input"]
for name, caption, digits, table in show.appendix(panels, list(show.MEASURES)):
    caption = f"**Appendix B.** Utility and risk: {caption}."
    chapter.table(table, f"appendix-b-{name}", caption, digits, fold=True)

# %% [markdown]
# ## Limits
#
# - There is one synthetic population, as in the paper, so the bias includes the luck of that draw. *Sampling noise* here covers only the drawing of samples, and a close call can go the other way with another seed.
# - Similar scores do not make the synthetic population a good copy. Each is scored only against itself.
# - An owner who can synthesise from the whole population could score real samples instead. {doc}`Experiment B </notebooks/experiments/b>` takes the harder and more useful case.
# - The answer is about one synthesiser, and this study's keys, targets and models. {doc}`A later chapter </notebooks/beyond/risk_curve>` tries other synthesisers.
