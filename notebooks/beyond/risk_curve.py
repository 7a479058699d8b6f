# ---
# jupyter:
#   replication:
#     on_request: true
#     needs: [risk]
#     reads: []
#     quick: {people_used: 3000, small_samples: 4, draws: 1}
# ---

# %% [markdown]
# # Risk without simulation, and what a release is worth
#
# The experiments find the risk of a sample by drawing thousands of them.
# This chapter gets the same curve from a formula.
# It then uses the curves as a ruler, to say which sample a synthetic release is equivalent to, and asks whether the answer of {doc}`Experiment A </notebooks/experiments/a>` depends on the synthesiser.

# %%
import matplotlib.pyplot as plt
import pandas as pd

from replication import Chapter, Experiment, defaults, plots

# %% tags=["parameters"]
samples = defaults.samples  # drawn at each fraction
fractions = defaults.fractions
margin = defaults.margin  # the largest bias that still counts as similar
tolerance = 0.01  # how close the formula must come, at fractions from 1%
synthesisers = ["cart", "cart-rates", "forest"]
people_used = 30000  # the smaller design for comparing synthesisers; 0 takes everyone
small_samples = 20  # drawn at each fraction in that design
draws = 3  # releases from each synthesiser

# %%
chapter = Chapter.open("risk_curve", globals())
page, style = chapter.page, plots.style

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
original = chapter.population.for_experiments()
simulated = original.score_samples(fractions, samples).groupby("fraction").marginal_tcap
formula = original.risk_curve(list(simulated.groups)).set_index("fraction").marginal_tcap
risk = pd.DataFrame({"closed_form": formula, "simulated": simulated.mean()})
chapter.results.save("risk_curve", risk)
error, noise = risk.closed_form - risk.simulated, 1.96 * simulated.sem()

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.2))
left.plot(risk.closed_form, label="Formula")
left.plot(risk.simulated, "o", color=style.INK, markersize=3, label="Mean of the samples")
left.set_ylabel("Marginal TCAP")
left.legend()
right.axhspan(-tolerance, tolerance, color=style.LIGHT, alpha=0.6, linewidth=0)
right.errorbar(error.index, error, noise, fmt="o", color=style.INK, ms=3, lw=0.8)
right.set_ylabel("Formula minus simulation")
for axis in (left, right):
    plots.fraction_axis(axis)
    axis.grid()
page.figure(
    figure,
    "closed-form",
    "The formula over the simulation, and their difference. Bars are the simulation's 95% intervals, and the grey band is the tolerance.",
    "Left: marginal TCAP against the sampling fraction, from the formula and from samples. Right: the difference at each fraction.",
)

# %% [markdown]
# The formula passes if it is within the tolerance at every fraction from 1%.
# It fails if it misses by more than the simulation's own noise could explain.


# %%
def agreement(error, noise, tolerance):
    """The largest miss from 1% upwards, and whether the formula passes: None if undecided."""
    miss = error[error.index >= 0.01].abs()
    if miss.max() <= tolerance:
        return miss.max(), True
    return miss.max(), False if (miss - noise).max() > tolerance else None


largest, close = agreement(error, noise, tolerance)
chapter.results.conclude(
    "A formula gives the disclosure risk of a random sample, with no need to draw samples.",
    close,
    'largest difference from simulation {{ largest | number(".4f") }}, for samples of 1% or more',
    largest=largest,
)

# %% [markdown]
# ## Sample equivalence
#
# A utility of 0.8 means little on its own, but data owners have long experience of releasing samples.
# So read each release off the two curves: the fraction whose samples have its utility, and the fraction whose samples have its risk.
# On these two measures, a release does better than sampling if the first is the larger.
# The idea is Little, Elliot and Allmendinger's (2022), as cited by {cite:t}`elliot2023`.
# `replication score` reports both for any release, and raises the second if the release copies more unique records than that sample would.
#
# The forest is slow, so the rest of this chapter may use only part of the population.

# %%
smaller = original.sample(min(people_used or len(original), len(original)))
made = {name: smaller.synthesise(name, draws) for name in synthesisers}
measures, rows = ["utility", "marginal_tcap"], []
for releases in made.values():
    scored = pd.DataFrame(map(smaller.score, releases))[[*measures, "coverage", "copied_uniques"]]
    rows.append(smaller.with_equivalence(scored.astype(float).mean()))
equivalent = pd.DataFrame(rows, list(made)).drop(columns="undefined")
chapter.results.save("sample_equivalence", equivalent.rename_axis("method"))

headings = {
    "utility": "Utility",
    "utility_equivalent": "As useful as a sample of",
    "marginal_tcap": "Marginal TCAP",
    "risk_equivalent": "The TCAP of a sample of",
    "coverage": "Coverage",
    "copied_uniques": "Copied uniques",
}
page.table(
    equivalent[list(headings)].rename(columns=headings).rename_axis("Synthesiser"),
    "equivalence",
    "The mean of {{ draws | count('release') }} from each synthesiser, and the samples that they are equivalent to. The population is {{ size }} of the {{ records | count('record') }}.",
    draws=draws,
    size=len(smaller),
    records=len(original),
)

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.3))
places = equivalent[["utility_fraction", "risk_fraction"]].astype(float)
for axis, measure, curve, side in zip(axes, measures, smaller.sample_curves(), places, strict=True):
    axis.plot(curve, color=style.INK, label="Samples of the original")
    for (name, score), marker in zip(equivalent[measure].items(), style.MARKERS[1:], strict=False):
        colour, place = style.SERIES.get(name, style.GREY), places[side][name]
        axis.axhline(score, color=colour, linewidth=0.8, linestyle=":")
        axis.plot(place, score, marker, color=colour, ms=8, mfc="none", mew=1.5, label=name)
    plots.fraction_axis(axis)
    axis.set_ylabel(plots.MEASURES[measure])
page.figure(
    style.with_legend(figure),
    "equivalence",
    "Reading a release off the curves. A dotted line is a synthesiser's score, and its marker is where samples reach that score. A score off the curve has no marker.",
    "Utility and marginal TCAP of samples against the sampling fraction, with each synthesiser marked at its equivalent fraction.",
)

# %% [markdown]
# ## Does Experiment A depend on the synthesiser?
#
# {cite:t}`elliot2023` leave this question open.
# Here the experiment is repeated on the smaller population, with each synthesiser's first release.
# Fractions under 1% are left out, since so few small samples would show mostly noise.
# The population and the draw both differ from Experiment A's, so the result for `cart` can differ too.

# %%
populations = {"original": smaller} | {name: releases[0] for name, releases in made.items()}
larger = [fraction for fraction in fractions if fraction >= 0.01] or fractions
scores = {name: each.score_samples(larger, small_samples) for name, each in populations.items()}
experiment = Experiment(chapter, scores)
chapter.results.save("experiment_a_by_method", experiment.results)
page.figure(
    plots.against_fraction(experiment.panels, measures, "_bias", margin),
    "synthesisers",
    "Signed bias in Experiment A for each synthesiser, from {{ n | count('sample') }} at each fraction. The grey band is the margin.",
    "Bias in utility and in marginal TCAP against the sampling fraction, with a line for each synthesiser.",
    n=small_samples,
)

# %% [markdown]
# As in Experiment A, a synthesiser passes only if both its biases are within the margin.

# %%
READINGS = {True: "within the margin", False: "outside the margin", None: "too close to call"}


def alike(gaps):
    """False if any measure differs, and None if any other is undefined or too close to call."""
    judged = [gap.similar for gap in gaps]
    return False if False in judged else all(judged) or None


biases = {}
for name in synthesisers:
    alone = Experiment(chapter, {each: scores[each] for each in ("original", name)})
    gaps = [alone.gap(measure, margin) for measure in measures]
    biases[name] = {gap.measure: gap.worst for gap in gaps} | {"Result": READINGS[alike(gaps)]}
    if name == "forest":
        chapter.results.conclude(
            "Samples of a synthetic population made by a random forest are as useful and as risky as samples of the original.",
            alike(gaps),
            'largest bias {{ gaps[0].worst | number("+.3f") }} in utility and {{ gaps[1].worst | number("+.3f") }} in risk',
            gaps=gaps,
        )
biases = pd.DataFrame(biases).T.rename_axis("Synthesiser")
page.table(biases, "synthesisers", "Each synthesiser's largest bias.", "+.3f")

# %% tags=["narrative"]
chapter.verdict(
    """
{% if close %}
**A formula gives the risk curve without drawing a sample.**
{% elif close is none %}
**These samples are too few, or too small, to check the formula.**
{% else %}
**The formula misses the simulated risk curve on these data.**
{% endif %}
From a fraction of 1% upwards, the formula's largest difference from simulation is {{ largest | number(".4f") }}, against a tolerance of {{ tolerance | number("g") }}.

On a population of {{ size }}, by a utility score that rests largely on one-way and two-way tables:

{% for name, row in equivalent.dropna(subset=["utility_equivalent", "risk_equivalent"]).iterrows() %}
- A release by {{ name | method }} is as useful as a sample of {{ row.utility_equivalent }}, and has the TCAP of a sample of {{ row.risk_equivalent }}.
{% if row.copied_uniques is known %}
  It copies as many unique records as a sample of {{ row.copied_uniques | percent }}.
{% endif %}
{% endfor %}
{% for result, names in biases.groupby("Result").groups.items() %}
- When Experiment A is repeated with {{ names | list | map("method") | listing("or") }}, the bias is {{ result }}.
{% endfor %}
""",
    close=close,
    largest=largest,
    tolerance=tolerance,
    size=len(smaller),
    equivalent=equivalent,
    biases=biases,
)

# %% [markdown]
# ## Limits
#
# - The formula is a ratio of expectations, for people who are sampled independently. It is weakest where a sample matches few people, and it gives no spread.
# - Equivalence depends on the population's size, since a given fraction of a smaller population holds fewer people. Set `people_used` to 0 for the experiments' own population.
# - This measure of utility looks little beyond two-way tables, where a sample keeps relationships of every order. {doc}`/notebooks/beyond/frontier` has other measures of both utility and risk.
# - Equal TCAP is not equal harm. A sample's records are the original people's own, and TCAP ignores how many people are matched.
# - Utility has no closed form here. Its curve comes from a few samples at a few fractions, so read its equivalent as rough.
