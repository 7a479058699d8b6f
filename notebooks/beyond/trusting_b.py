# ---
# jupyter:
#   replication:
#     needs: [risk]
#     reads: []
#     quick: {repeats: 2, sources: [0.01, 0.05]}
# ---

# %% [markdown]
# # Can Experiment B be trusted?
#
# {doc}`Experiment B </notebooks/experiments/b>` rests on one source sample of each size, and gives its error in units of TCAP.
# A data owner needs to know more: whether another sample would have said the same, how wrong a decision based on it would be, and whether the error can be removed.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
sources = [0.01, 0.02, 0.03, 0.04, 0.05]  # the fractions that the synthesiser sees
repeats = 8  # source samples of each size
method = "cart"  # the synthesiser
margin = 0.02  # the largest bias that still counts as similar
right_fractions = [0.02, 0.05, 0.1, 0.2, 0.5]  # the decisions that the owner should reach
larger_leaf = 15  # chosen on the ACS excerpts alone

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from replication.chapters import Chapter, count, number, say
from replication.narration import experiments as show
from replication.narration import style
from replication.reading.study import experiment_population
from replication.scoring import risk_curve
from replication.scoring.equivalence import RISK_FRACTIONS, fraction_at
from replication.scoring.samples import source_samples, take
from replication.synthesis.methods import releases

chapter = Chapter("trusting_b", data, study, synthetic, seed, quick, build)

# %% [markdown]
# ## Three ways to estimate the risk curve
#
# The {doc}`closed form </notebooks/beyond/risk_curve>` gives a population's whole risk curve at once, so the experiment is cheap to repeat.
# Each source sample gives three estimates of the true curve, and none of them looks at the original population.
#
# - **As in B.** Grow a population, and take its curve.
# - **Larger leaves.** A tree with small leaves hands the quirks of a few sampled people to thousands of synthetic ones, who may then agree on their targets too often. Larger leaves, left unpruned, should copy less noise.
# - **Synthesise twice.** Treat the grown population as the truth, and repeat the whole experiment on it. The bias of that second round can be seen, so subtract it from the first, as in a bootstrap correction.
#
# Larger leaves are the correction under test, and synthesising twice is shown for comparison.
# The correction and its leaf size were chosen on the American Community Survey (ACS) excerpts alone.
# A build on those excerpts is therefore no test of it, and a build on any other data is.

# %%
population, design = experiment_population(chapter.people, chapter.study)


def curve(people):
    expected = risk_curve(people, design, RISK_FRACTIONS)
    return expected.set_index("fraction").marginal_tcap


def grow(sample, draw, name=method, **settings):
    rows = len(population)
    return next(releases(sample, design, name, rows=rows, seed=draw, **settings))


def estimates(sample, draw):
    grown = grow(sample, draw)
    smoother = grow(sample, draw, "cart", min_leaf=larger_leaf, prune=False)
    regrown = grow(take(grown, len(sample), draw), draw + repeats)
    first = curve(grown)
    return {
        "As in B": first,
        "Larger leaves": curve(smoother),
        "Synthesise twice": first - (curve(regrown) - first),
    }


# %%
truth = curve(population)
curves = {
    (way, source, repeat): estimate
    for repeat in range(repeats)
    for source, sample in source_samples(population, sources, seed, repeat).items()
    for way, estimate in estimates(sample, seed + repeat).items()
    if (estimate - truth).notna().all()
}

# %% [markdown]
# ## How much does the answer vary?
#
# For each estimate, take its largest bias over all sampling fractions, and keep the sign.

# %%
worst = pd.DataFrame(
    [(*names, max(estimate - truth, key=abs)) for names, estimate in curves.items()],
    columns=["way", "source", "repeat", "bias"],
)
typical = worst.bias.abs().groupby(worst.way).mean()

# %% tags=["narrative"]
WAYS = ["As in B", "Larger leaves", "Synthesise twice"]
drawn = list(dict.fromkeys(worst.source))
looks = dict(zip(drawn, zip(style.PALETTE * 9, style.MARKERS[1:] * 9, strict=False), strict=False))
typical = typical.reindex(WAYS)
as_in_b = worst[worst.way == WAYS[0]]
chapter.save("source_samples", worst)
say(show.small_sources(len(population), sources))
if not curves:
    say("No source sample gives a risk curve to compare, so there is nothing to draw.")
else:
    figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.3), sharey=True)
    for axis, way in zip(axes, WAYS, strict=True):
        axis.axhspan(-margin, margin, color=style.LIGHT, alpha=0.6, linewidth=0)
        axis.axhline(0, color=style.INK, linewidth=0.8)
        for source, rows in worst[worst.way == way].groupby("source"):
            places = drawn.index(source) + 0.5 * ((rows.repeat + 0.5) / repeats - 0.5)
            axis.plot(places, rows.bias, looks[source][1], color=looks[source][0], markersize=4)
        labels = [show.population_label(source).removeprefix("From ") for source in drawn]
        axis.set_xticks(range(len(drawn)), labels)
        axis.set(title=way, xlabel="Size of the source sample")
    axes[0].set_ylabel("Largest bias in marginal TCAP")
    chapter.figure(
        figure,
        "spread",
        "The largest bias from each source sample. Above zero, risk is overstated. The grey band is the margin.",
        alt="Three panels, one for each way of estimating the curve, with a point for each source sample's largest bias.",
    )
    spread = np.sqrt(as_in_b.groupby("source").bias.var().mean())
    say(
        f"With the method of Experiment B, the largest bias is upwards for {(as_in_b.bias > 0).sum()} of "
        f"{count(len(as_in_b), 'source sample')}, and runs from {number(as_in_b.bias.min(), '+.3f')} "
        f"to {number(as_in_b.bias.max(), '+.3f')}. Between source samples of one size its standard "
        f"deviation is {number(spread, '.3f')}, so two of Experiment B's lines can differ "
        "by twice that through chance alone."
    )

# %% [markdown]
# ## What would the owner decide?
#
# Suppose that the owner sets a ceiling on risk, and releases the largest sample that stays under it.
# Set the ceiling at the true risk of a given fraction, so that this fraction is the right decision.
# Then see which fraction each estimated curve would have led to.

# %%
ceilings = risk_curve(population, design, right_fractions).marginal_tcap
decisions = pd.DataFrame(
    [
        (*names, right, float(fraction_at(estimate, ceiling)))
        for names, estimate in curves.items()
        for right, ceiling in zip(right_fractions, ceilings, strict=True)
    ],
    columns=["way", "source", "repeat", "right", "chosen"],
)
# Off the curve, the owner releases nothing, or everything.
decisions["chosen"] = decisions.chosen.clip(0, 1)

# %% tags=["narrative"]
chapter.save("chosen_fractions", decisions)
if curves:
    floor = RISK_FRACTIONS[0]
    figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.5), sharex=True, sharey=True)
    for axis, way in zip(axes, WAYS, strict=True):
        axis.loglog(right_fractions, right_fractions, color=style.INK, label="Right decision")
        for source, rows in decisions[decisions.way == way].groupby("source"):
            chosen = rows.chosen.clip(floor).groupby(rows.right)
            low, middle, high = chosen.min(), chosen.median(), chosen.max()
            places = middle.index * 1.08 ** (drawn.index(source) - (len(drawn) - 1) / 2)
            colour, marker = looks[source]
            axis.vlines(places, low, high, color=colour, linewidth=0.8)
            axis.plot(
                places, middle, marker, color=colour, ms=3.5, label=show.population_label(source)
            )
        axis.set_xticks(right_fractions, map(show.percent, right_fractions))
        axis.set_yticks(
            [floor, 0.01, 0.1, 1], [f"{show.percent(floor)} or less", "1%", "10%", "100%"]
        )
        axis.minorticks_off()
        axis.set(title=way, xlabel="Right fraction")
    axes[0].set_ylabel("Fraction chosen")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    chapter.figure(
        figure,
        "decisions",
        "The fraction that an owner would choose: the median and range over source samples. Below the line, data are withheld needlessly; above it, the ceiling is broken.",
        alt="Three panels of the chosen sampling fraction against the right one, on logarithmic scales, for each size of source sample.",
    )

# %% [markdown]
# ## Is the bias halved?
#
# The correction succeeds if it halves the largest bias, on average over the source samples.
# A smaller error is not the only thing that matters: an estimate that errs towards safety may be the better one to act on.

# %%
ratio = decisions.chosen / decisions.right
summary = pd.DataFrame(
    {
        "Mean size of the largest bias": typical,
        "Worst of all": worst.bias.abs().groupby(worst.way).max(),
        "Largest bias understates risk": (worst.bias < 0).groupby(worst.way).mean(),
        "Median of chosen ÷ right fraction": ratio.groupby(decisions.way).median(),
        "Decisions over 1.5 times too large": (ratio > 1.5).groupby(decisions.way).mean(),
    }
).reindex(WAYS)
left = typical / typical["As in B"]

# %% tags=["narrative"]
halved = None if np.isnan(left[WAYS[1]]) else bool(left[WAYS[1]] <= 0.5)
if halved is None:
    chapter.verdict("**These data cannot say.** No source sample gives a risk curve to compare.")
else:
    formats = dict(zip(summary, [".3f", ".3f", ".0%", ".2f", ".0%"], strict=True))
    chapter.table(
        summary.rename_axis("Estimate"),
        "summary",
        "The three estimates, over all source samples.",
        formats,
    )
    middle = right_fractions[len(right_fractions) // 2]
    picked = decisions[(decisions.way == WAYS[0]) & (decisions.right == middle)].chosen
    trusted = "can be" if typical.iloc[0] <= margin else "cannot be"
    outcome = (
        "halve" if halved else "reduce but do not halve" if left.iloc[1] < 1 else "do not reduce"
    )
    extreme, understated, too_large = (summary.iloc[:, column] for column in (1, 2, -1))
    chapter.verdict(
        f"**Experiment B's risk curve {trusted} taken at face value, and larger leaves {outcome} its bias on average.**\n\n"
        f"- Over {count(len(as_in_b), 'source sample')}, the largest bias averages {typical.iloc[0]:.3f} in size, "
        f"against a margin of {margin:g}. It is upwards in {(as_in_b.bias > 0).sum()} of them.\n"
        f"- An owner who should release {show.percent(middle)} would typically choose {show.percent(picked.median())}, "
        f"and anything from {show.percent(picked.min())} to {show.percent(picked.max())}.\n"
        f"- With larger leaves {number(left.iloc[1], '.0%')} of the bias remains, and after synthesising twice {number(left.iloc[2], '.0%')}. "
        f"The worst case goes from {extreme.iloc[0]:.3f} to {extreme.iloc[1]:.3f} with larger leaves.\n"
        f"- The unsafe error is to understate risk. With larger leaves the largest bias does so for {understated.iloc[1]:.0%} of the source samples. "
        + (
            f"They lead {too_large.iloc[1]:.0%} of decisions to release over 1.5 times the right "
            f"fraction, against {too_large.iloc[0]:.0%} without them."
            if too_large.iloc[:2].any()
            else "With or without them, no decision releases over 1.5 times the right fraction."
        )
    )
chapter.conclude(
    "When a population is grown from a sample, trees with larger leaves halve its error about disclosure risk.",
    halved,
    f"mean largest bias {number(typical.iloc[0], '.3f')} before, {number(typical.iloc[1], '.3f')} after (leaf size chosen on the ACS excerpts)",
)

# %% [markdown]
# ## Limits
#
# - A leaf size trades two errors against each other: small leaves copy noise, and large ones miss real structure. Where they cancel depends on the data, and an owner with only a sample cannot check it.
# - Where the true curve is flat, a small bias in risk is a large error in the fraction.
# - The curves come from the formula, not from drawn samples, and they concern risk alone.
