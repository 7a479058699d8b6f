# ---
# jupyter:
#   replication:
#     needs: [risk]
#     reads: []
#     quick: {samples: 8, fractions: [0.001, 0.01, 0.05, 0.1, 0.3, 0.5, 0.9, 0.99], people_used: 3000, small_samples: 4, draws: 1}
# ---

# %% [markdown]
# # Risk without simulation, and what a release is worth
#
# The experiments find the risk of a sample by drawing thousands of them.
# This chapter gets the same curve from a formula.
# It then uses the curves as a ruler, to say which sample a synthetic release is equivalent to, and asks whether the answer of {doc}`Experiment A </notebooks/experiments/a>` depends on the synthesiser.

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
margin = 0.02  # the largest bias that still counts as similar
tolerance = 0.01  # how close the formula must come, at fractions from 1%
synthesisers = ["cart", "cart-rates", "forest"]
people_used = 30000  # the smaller design for comparing synthesisers; 0 takes everyone
small_samples = 20  # drawn at each fraction in that design
draws = 3  # releases from each synthesiser

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

from replication.chapters import Chapter, count, listing, number, say
from replication.narration import experiments as show
from replication.narration import style
from replication.narration.similarity import all_similar, largest_gap
from replication.reading.study import experiment_population
from replication.scoring import (
    risk_curve,
    sample_curves,
    score_release,
    score_samples,
    summarise,
    with_equivalence,
)
from replication.scoring.samples import take
from replication.synthesis.methods import releases

chapter = Chapter("risk_curve", data, study, synthetic, seed, quick, build)

# %% [markdown]
# ## The formula
#
# Take the $n$ people who share one combination of keys, of whom $c$ have a given value of the target.
# A sample points an intruder to that value if it holds at least one of the $c$, and none of the other $n - c$.
# With a sampling fraction $f$, the chance of that is close to
#
# $$p = (1 - f)^{n - c} - (1 - f)^n.$$
#
# The intruder then makes a claim about all $n$ people, and is right about $c$ of them.
# Summing over every combination and value,
#
# $$\text{expected TCAP} \approx \frac{\sum p\,c}{\sum p\,n}.$$
#
# The formula needs only the population's counts.
# Here it is, rescaled to marginal TCAP, beside the original's samples from Experiment A.

# %%
population, design = experiment_population(chapter.people, chapter.study)
scores = chapter.cached(score_samples, population, design, fractions, samples, seed)
simulated = scores.groupby("fraction").marginal_tcap.agg(["mean", "sem"])
formula = risk_curve(population, design, simulated.index).set_index("fraction")
error = formula.marginal_tcap - simulated["mean"]
largest = error[error.index >= 0.01].abs().max()

# %% tags=["hide-input"]
chapter.save(
    "risk_curve",
    pd.DataFrame({"closed_form": formula.marginal_tcap, "simulated": simulated["mean"]}),
)
figure, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.2))
left.plot(formula.marginal_tcap, color=style.BLUE, label="Formula")
left.plot(simulated["mean"], "o", color=style.INK, markersize=3, label="Mean of the samples")
left.set_ylabel("Marginal TCAP")
left.legend()
right.axhspan(-tolerance, tolerance, color=style.LIGHT, alpha=0.6, linewidth=0)
right.errorbar(error.index, error, 1.96 * simulated["sem"], fmt="o", color=style.INK, ms=3, lw=0.8)
right.set_ylabel("Formula minus simulation")
for axis in (left, right):
    show.fraction_axis(axis)
    axis.grid()
chapter.figure(
    figure,
    "closed-form",
    "The formula over the simulation, and their difference. Bars are the simulation's 95% intervals, and the grey band is the tolerance.",
    alt="Left: marginal TCAP against the sampling fraction, from the formula and from samples. Right: the difference at each fraction.",
)

# %% tags=["narrative"]
beyond_noise = (error.abs() - 1.96 * simulated["sem"])[error.index >= 0.01].max() > tolerance
close = True if largest <= tolerance else False if beyond_noise else None
formula_answer = {
    True: "A formula gives the risk curve without drawing a sample.",
    False: "The formula misses the simulated risk curve on these data.",
    None: "These samples are too few, or too small, to check the formula.",
}[close]
formula_evidence = (
    f"From a fraction of 1% upwards, the formula's largest difference from simulation is "
    f"{number(largest, '.4f')}, against a tolerance of {tolerance:g}."
)
chapter.conclude(
    "A formula gives the disclosure risk of a random sample, with no need to draw samples.",
    close,
    f"largest difference from simulation {number(largest, '.4f')}, for samples of 1% or more",
)

# %% [markdown]
# ## Sample equivalence
#
# A utility of 0.8 means little on its own, but data owners have long experience of releasing samples.
# So read each release off the two curves: the fraction whose samples have its utility, and the fraction whose samples have its risk.
# On these two measures, a release does better than sampling if the first is the larger.
# The idea is Little, Elliot and Allmendinger's (2022), as cited by {cite:t}`elliot2023`.
# `replication score` reports the same two numbers for any release.

# %%
size = min(people_used or len(population), len(population))
people = take(population, size, seed)
curves = sample_curves(people, design)
made = {}
for name in synthesisers:
    made[name] = list(releases(people, design, name, m=draws, seed=seed))
scored = pd.DataFrame(
    {"method": name} | score_release(people, release, design)
    for name in synthesisers
    for release in made[name]
)

# %% tags=["narrative"]
measures = ["utility", "marginal_tcap"]
means = scored.astype(dict.fromkeys([*measures, "coverage"], float)).groupby("method", sort=False)
means = means[[*measures, "coverage"]].mean()
equivalent = pd.DataFrame(
    {name: with_equivalence(row.to_dict(), curves) for name, row in means.iterrows()}
).T.drop(columns="undefined")
chapter.save("sample_equivalence", equivalent.rename_axis("method"))
say(
    f"The forest is slow, so the rest of this chapter uses {size:,} of the {count(len(population), 'record')} "
    f"as its population, and the mean of {count(draws, 'release')} from each synthesiser."
)
headings = {
    "utility": "Utility",
    "utility_equivalent": "As useful as a sample of",
    "marginal_tcap": "Marginal TCAP",
    "risk_equivalent": "As risky as a sample of",
    "coverage": "Coverage",
}
chapter.table(
    equivalent[list(headings)].rename(columns=headings).rename_axis("Synthesiser"),
    "equivalence",
    "Each synthesiser's releases, and the samples that they are equivalent to.",
)

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.3))
for axis, measure, side in zip(axes, measures, ["utility", "risk"], strict=True):
    axis.plot(getattr(curves, side), color=style.INK, label="Samples of the original")
    for (name, row), marker in zip(equivalent.iterrows(), style.MARKERS[1:], strict=False):
        colour = style.SERIES.get(name, style.GREY)
        axis.axhline(means.loc[name, measure], color=colour, linewidth=0.8, linestyle=":")
        place = row[f"{side}_fraction"] or float("nan")
        axis.plot(place, row[measure], marker, color=colour, ms=8, mfc="none", mew=1.5, label=name)
    show.fraction_axis(axis)
    axis.set_ylabel(show.MEASURES[measure])
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
chapter.figure(
    figure,
    "equivalence",
    "Reading a release off the curves. A dotted line is a synthesiser's score, and its marker is where samples reach that score. A score off the curve has no marker.",
    alt="Utility and marginal TCAP of samples against the sampling fraction, with each synthesiser marked at its equivalent fraction.",
)

# %% [markdown]
# ## Does Experiment A depend on the synthesiser?
#
# {cite:t}`elliot2023` leave this question open.
# Here the experiment is repeated on the smaller population, with each synthesiser's first release.
# Fractions under 1% are left out, since so few small samples would show mostly noise.
# The population and the draw both differ from Experiment A's, so the result for `cart` can differ too.

# %%
populations = {"original": people} | {name: made[name][0] for name in synthesisers}
larger = [fraction for fraction in fractions if fraction >= 0.01] or fractions
results = summarise(
    {
        name: score_samples(members, design, larger, small_samples, seed)
        for name, members in populations.items()
    }
)
gaps = {
    name: [largest_gap(rows, measure, margin) for measure in measures]
    for name, rows in results.groupby("population", sort=False)
    if name != "original"
}

# %% tags=["hide-input"]
chapter.save("experiment_a_by_method", results)
chapter.figure(
    show.against_fraction({"": results}, measures, "_bias", margin),
    "synthesisers",
    f"Signed bias in Experiment A for each synthesiser, from {count(small_samples, 'sample')} at each fraction. The grey band is the margin.",
    alt="Bias in utility and in marginal TCAP against the sampling fraction, with a line for each synthesiser.",
)

# %% tags=["narrative"]
similar = {name: all_similar(pair) for name, pair in gaps.items()}
words = {True: "within the margin", False: "outside the margin", None: "too close to call"}
evidence = {
    name: f"largest bias {number(utility.worst, '+.3f')} in utility and {number(risk.worst, '+.3f')} in risk"
    for name, (utility, risk) in gaps.items()
}
say(
    "\n".join(
        f"- With `{name}`, the result is {words[similar[name]]}: {evidence[name]}." for name in gaps
    )
)
if "forest" in gaps:
    chapter.conclude(
        "Samples of a synthetic population made by a random forest are as useful and as risky as samples of the original.",
        similar["forest"],
        evidence["forest"],
    )
worth = [
    f"- A release by `{name}` is as useful as a sample of {row.utility_equivalent}, and as risky as a sample of {row.risk_equivalent}."
    for name, row in equivalent.dropna(subset=["utility_equivalent", "risk_equivalent"]).iterrows()
]
by_outcome = [
    f"{word} with {listing(f'`{name}`' for name in similar if similar[name] is outcome)}"
    for outcome, word in words.items()
    if outcome in similar.values()
]
chapter.verdict(
    f"**{formula_answer}** {formula_evidence}\n\nOn a population of {size:,}, by a utility score that rests largely on one-way and two-way tables:\n\n"
    + "\n".join(
        [*worth, f"- When Experiment A is repeated, the bias is {'; it is '.join(by_outcome)}."]
    )
)

# %% [markdown]
# ## Limits
#
# - The formula is a ratio of expectations, for people who are sampled independently. It is weakest where a sample matches few people, and it gives no spread.
# - Equivalence depends on the population's size, since a given fraction of a smaller population holds fewer people. Set `people_used` to 0 for the experiments' own population.
# - `cart-rates` is calibrated to the two-way tables, so this measure of utility favours it. A sample keeps relationships of every order.
# - Equal TCAP is not equal harm. A sample's records are the original people's own, and TCAP ignores how many people are matched.
# - Utility has no closed form here. Its curve comes from a few samples at a few fractions, so read its equivalent as rough.
