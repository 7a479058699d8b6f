# ---
# jupyter:
#   replication:
#     on_request: true
#     needs: [risk]
#     reads: []
#     quick: {repeats: 2}
# ---

# %% [markdown]
# # Can Experiment B be trusted?
#
# {doc}`Experiment B </notebooks/experiments/b>` rests on one source sample of each size, and gives its error in units of TCAP.
# A data owner needs to know more: whether another sample would have said the same, how wrong a decision based on it would be, and whether the error can be removed.

# %%
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from replication import Chapter, defaults, plots, say

# %% tags=["parameters"]
sources = defaults.sources  # the fractions that the synthesiser sees
repeats = 8  # source samples of each size
method = defaults.method  # the synthesiser
margin = defaults.margin  # the largest bias that still counts as similar
right_fractions = [0.02, 0.05, 0.1, 0.2, 0.5]  # the decisions that the owner should reach
larger_leaf = 15  # chosen on the ACS excerpts alone

# %%
chapter = Chapter.open("trusting_b", globals())
page, style = chapter.page, plots.style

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
WAYS = ["As in B", "Larger leaves", "Synthesise twice"]
original = chapter.population.for_experiments()


def curve(population):
    return population.risk_curve().set_index("fraction").marginal_tcap


def grow(sample, draw, name, **settings):
    return sample.synthesise(name, seed=draw, rows=len(original), **settings)[0]


def estimates(sample, draw):
    grown = grow(sample, draw, method)
    smoother = grow(sample, draw, "cart", min_leaf=larger_leaf, prune=False)
    regrown = grow(grown.sample(len(sample), draw), draw + repeats, method)
    first = curve(grown)
    return first, curve(smoother), first - (curve(regrown) - first)


truth, curves = curve(original), {}
for repeat in range(repeats):
    seen = original.source_samples(sources, repeat)
    for source, sample in seen.items():
        for way, estimate in zip(WAYS, estimates(sample, chapter.seed + repeat), strict=True):
            if (estimate - truth).notna().all():
                curves[way, source, repeat] = estimate

# %% [markdown]
# ## How much does the answer vary?
#
# For each estimate, take its largest bias over all sampling fractions, and keep the sign.

# %%
worst = pd.DataFrame(
    [(*names, max(estimate - truth, key=abs)) for names, estimate in curves.items()],
    columns=["way", "source", "repeat", "bias"],
)
chapter.results.save("source_samples", worst)
as_in_b = worst[worst.way == "As in B"]
spread = as_in_b.groupby("source").bias.var().mean() ** 0.5

# %%
labels = {name: plots.population_label(name) for name in seen}
if curves:
    figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.3), sharey=True)
    for axis, way in zip(axes, WAYS, strict=True):
        rows = worst[worst.way == way]
        sns.stripplot(rows, x="source", y="bias", order=seen, jitter=False, alpha=0.6, ax=axis)
        axis.axhspan(-margin, margin, color=style.LIGHT, alpha=0.6, linewidth=0)
        axis.axhline(0, color=style.INK, linewidth=0.8)
        axis.set_xticks(range(len(seen)), [each.removeprefix("From ") for each in labels.values()])
        axis.set(title=way, xlabel="Size of the source sample")
    axes[0].set_ylabel("Largest bias in marginal TCAP")
    page.figure(
        figure,
        "spread",
        "The largest bias from each source sample. Above zero, risk is overstated. The grey band is the margin.",
        "Three panels, one for each way of estimating the curve, with a point for each source sample's largest bias.",
    )

# %% tags=["narrative"]
say(
    """
{{ words.small_sources(sources, seen) }}
{% if bias.empty %}
No source sample gives a risk curve to compare.
{% else %}
With the method of Experiment B, the largest bias runs from {{ bias.min() | number("+.3f") }} to {{ bias.max() | number("+.3f") }}.
{% endif %}
{% if spread is known %}
Between source samples of one size its standard deviation is {{ spread | number(".3f") }}, so two of Experiment B's lines can differ by twice that through chance alone.
{% endif %}
""",
    sources=sources,
    seen=seen,
    bias=as_in_b.bias,
    spread=spread,
)

# %% [markdown]
# ## What would the owner decide?
#
# Suppose that the owner sets a ceiling on risk, and releases the largest sample that stays under it.
# Set the ceiling at the true risk of a given fraction, so that this fraction is the right decision.
# Then see which fraction each estimated curve would have led to.

# %%
ceilings = original.risk_curve(right_fractions).set_index("fraction").marginal_tcap
decisions = pd.DataFrame(
    [
        (*names, right, float(original.fraction_at(estimate, ceiling)))
        for names, estimate in curves.items()
        for right, ceiling in ceilings.items()
    ],
    columns=["way", "source", "repeat", "right", "chosen"],
)
# Off the curve, the owner releases nothing, or everything.
decisions["chosen"] = decisions.chosen.clip(0, 1)
chapter.results.save("chosen_fractions", decisions)

# %% tags=["hide-input"]
if curves:
    floor = truth.index[0]
    drawn = decisions.assign(chosen=decisions.chosen.clip(floor)).replace({"source": labels})
    look = {"estimator": "median", "errorbar": ("pi", 100), "dodge": 0.5 * (len(seen) > 1)}
    look |= {"hue_order": [*labels.values()], "markers": [*style.MARKERS * len(seen)]}
    look |= {"order": right_fractions, "linestyle": "none", "linewidth": 0.8, "markersize": 3.5}
    figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.5))
    for axis, way in zip(axes, WAYS, strict=True):
        sns.pointplot(drawn[drawn.way == way], x="right", y="chosen", hue="source", ax=axis, **look)
        axis.plot(right_fractions, "_", color=style.INK, markersize=24, label="Right decision")
        axis.set(title=way, xlabel="Right fraction", ylabel="Fraction chosen", yscale="log")
        axis.set_xticks(range(len(right_fractions)), [f"{100 * f:g}%" for f in right_fractions])
        axis.set_yticks([floor, 0.01, 0.1, 1], [f"{floor:.1%} or less", "1%", "10%", "100%"])
        axis.set_ylim(0.7 * floor, 1.3)
        axis.minorticks_off()
        axis.label_outer()
    page.figure(
        style.with_legend(figure),
        "decisions",
        "The fraction that an owner would choose: the median and range over source samples. Below a black mark, data are withheld needlessly; above it, the ceiling is broken.",
        "Three panels of the chosen sampling fraction, on a logarithmic scale, against the right one, for each size of source sample.",
    )

# %% [markdown]
# ## Is the bias halved?
#
# The correction succeeds if it halves the largest bias, on average over the source samples.
# A smaller error is not the only thing that matters: an estimate that errs towards safety may be the better one to act on.

# %%
HEADINGS = {
    "typical": "Mean size of the largest bias",
    "extreme": "Worst of all",
    "understates": "Largest bias understates risk",
    "ratio": "Median of chosen ÷ right fraction",
    "too_large": "Decisions over 1.5 times too large",
}


def compare(worst, decisions):
    """A row for each way of estimating the curve, over all source samples."""
    size, ratio = worst.bias.abs().groupby(worst.way), decisions.chosen / decisions.right
    columns = {
        "typical": size.mean(),
        "extreme": size.max(),
        "understates": (worst.bias < 0).groupby(worst.way).mean(),
        "ratio": ratio.groupby(decisions.way).median(),
        "too_large": (ratio > 1.5).groupby(decisions.way).mean(),
    }
    return pd.DataFrame(columns, WAYS, dtype=float)


summary = compare(worst, decisions)
if curves:
    formats = dict(zip(HEADINGS.values(), [".3f", ".3f", ".0%", ".2f", ".0%"], strict=True))
    shown = summary.rename(columns=HEADINGS).rename_axis("Estimate")
    page.table(shown, "summary", "The three estimates, over all source samples.", formats)

# %% [markdown]
# Experiment B can be taken at face value if its own largest bias is, on average, within the margin.


# %%
def correction(left):
    """What larger leaves do to the bias, from the share of it that is left."""
    if pd.isna(left):
        return None
    if left <= 0.5:
        return "halve"
    return "reduce but do not halve" if left < 1 else "do not reduce"


def trusted(summary, margin):
    return bool(summary.typical["As in B"] <= margin)


left = summary.typical / summary.typical["As in B"]
effect = correction(left["Larger leaves"])
middle = right_fractions[len(right_fractions) // 2]
picked = decisions.chosen[(decisions.way == "As in B") & (decisions.right == middle)]
found = {"before": summary.loc["As in B"], "after": summary.loc["Larger leaves"]}
chapter.results.conclude(
    "When a population is grown from a sample, trees with larger leaves halve its error about disclosure risk.",
    effect and effect == "halve",
    'mean largest bias {{ before.typical | number(".3f") }} before, {{ after.typical | number(".3f") }} after (leaf size chosen on the ACS excerpts)',
    **found,
)

# %% tags=["narrative"]
chapter.verdict(
    """
{% if effect %}
**Experiment B's risk curve {{ "can" if trusted else "cannot" }} be taken at face value, and larger leaves {{ effect }} its bias on average.**

- Over {{ bias | length | count("source sample") }}, the largest bias averages {{ before.typical | number(".3f") }} in size, against a margin of {{ margin | number("g") }}.
  It is upwards in {{ bias.gt(0).sum() }} of them.
- An owner who should release {{ middle | percent }} would typically choose {{ picked.median() | percent }}, and anything from {{ picked.min() | percent }} to {{ picked.max() | percent }}.
- With larger leaves {{ left["Larger leaves"] | number(".0%") }} of the bias remains, and after synthesising twice {{ left["Synthesise twice"] | number(".0%") }}.
  The worst case goes from {{ before.extreme | number(".3f") }} to {{ after.extreme | number(".3f") }} with larger leaves.
- The unsafe error is to understate risk.
  With larger leaves the largest bias does so for {{ after.understates | number(".0%") }} of the source samples.
  They lead {{ after.too_large | number(".0%") }} of decisions to release over 1.5 times the right fraction, and Experiment B's method {{ before.too_large | number(".0%") }}.
{% else %}
**These data cannot say.** No source sample gives a risk curve to compare.
{% endif %}
""",
    effect=effect,
    trusted=trusted(summary, margin),
    bias=as_in_b.bias,
    margin=margin,
    middle=middle,
    picked=picked,
    left=left,
    **found,
)

# %% [markdown]
# ## Limits
#
# - A leaf size trades two errors against each other: small leaves copy noise, and large ones miss real structure. Where they cancel depends on the data, and an owner with only a sample cannot check it.
# - Where the true curve is flat, a small bias in risk is a large error in the fraction.
# - The curves come from the formula, not from drawn samples, and they concern risk alone.
