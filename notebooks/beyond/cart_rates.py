# ---
# jupyter:
#   replication:
#     needs: [analyses]
#     reads: []
#     quick: {people_used: 3000, draws: 2}
# ---

# %% [markdown]
# # A synthesiser that keeps rates
#
# Most findings from a census compare rates, and a tree that is pruned to classify has no reason to keep them (see {doc}`/notebooks/beyond/why_lost`).
# Leaving the trees unpruned can let them learn more about individuals as well.
# `cart-rates` is this book's attempt to have the rates without that risk, and is the default of `replication synthesise`.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
people_used = 120000  # the smaller design; 0 takes everyone
draws = 3  # releases from each synthesiser

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from replication.chapters import Chapter, count, listing, number, say
from replication.estimation.study_tables import table_cio
from replication.narration import style
from replication.rating.assessment import assess
from replication.rating.own import own_exhibits
from replication.rating.severity import FATES, HOLDS, LOST
from replication.reading.study import Study
from replication.scoring import score_release, score_risk
from replication.synthesis.cart import leaf_size
from replication.synthesis.methods import releases

chapter = Chapter("cart_rates", data, study, synthetic, seed, quick, build)
design = chapter.study

# %% [markdown]
# ## What it does
#
# It makes five changes to `cart`, and none looks at the study's tables, models, keys or targets.
#
# 1. **No pruning.** A split stays if it changes a rate, whether or not it changes the commonest answer.
# 2. **Larger leaves**, of at least $2\sqrt[3]{n}$ of the $n$ records instead of 5, so that no value is drawn from a handful of people.
# 3. **Fewest categories first.** Variables such as sex are settled early, where every later tree can use them.
# 4. **Balanced draws.** A leaf hands out its values in nearly their own proportions, instead of by independent draws.
# 5. **Calibration.** Records in one leaf swap values whenever that brings the two-way tables closer to the original's.
#    This aims to restore what a tree has too few records to find, such as the rate in a small group.
#    It does not aim at cells of fewer than 10 people.
#
# {doc}`/book/methods/synthesis` gives the details.
# First, the example that defeats `cart`: two made-up groups with illness rates of 5% and 30%.

# %%
group = np.repeat([0, 1], 10_000)
ill = np.arange(20_000) % 100 < np.array([5, 30])[group]
example = pd.DataFrame({"group": group, "ill": ill.astype(int)}, dtype="category")
toy = Study("Two rates", variables=("group", "ill"))

rates = {}
for method in ("cart", "cart-rates"):
    release = next(releases(example, toy, method, seed=seed))
    rates[method] = (release.ill == 1).groupby(release.group).mean()

# %% tags=["narrative"]
say(
    "; ".join(f"`{method}` gives {rate[0]:.1%} and {rate[1]:.1%}" for method, rate in rates.items())
    + "."
)

# %% [markdown]
# ## What each change buys, and what it costs
#
# Add the changes one by one, and score utility and risk at each step.
# Utility here is **table CIO**: the mean overlap of the original's and the release's 95% intervals, over the cells of the study's tables.
# The release's variance is doubled, as Raab's rule asks, so even an exact copy scores only 0.85.
# Resampled records (`bootstrap`) show what sampling noise alone would leave.

# %%
size = min(people_used or len(chapter.people), len(chapter.people))
people = chapter.people.sample(size, random_state=seed).reset_index(drop=True)

changes = {
    "No pruning": {"prune": False},
    "Larger leaves": {"min_leaf": leaf_size(size)},
    "Fewest categories first": {"fewest_first": True},
    "Balanced draws": {"balanced": True},
}


def draw(method, **settings):
    return list(releases(people, design, method, m=draws, seed=seed, **settings))


made, so_far = {"cart": draw("cart")}, {}
for name, change in changes.items():
    so_far |= change
    made[name] = draw("cart", **so_far)
made |= {method: draw(method) for method in ("cart-rates", "bootstrap")}

scores = {}
for name, frames in made.items():
    score = score_risk if name in changes else score_release
    scored = pd.DataFrame([score(people, release, design) for release in frames])
    scores[name] = scored.assign(cio=scored.get("cio_2023")).join(table_cio(people, frames, design))

# %% tags=["hide-input"]
MEASURES = {
    "table_cio": "Table CIO",
    "small_groups": "Table CIO, groups under 1% of the file",
    "large_groups": "Table CIO, other groups",
    "cio": "Regression CIO, as in 2023",
    "roc_two_way": "Two-way ratio of counts",
    "findings_hold": "Findings that hold",
    "findings_lost": "Findings lost",
    "tcap": "Risk: TCAP",
    "coverage": "Risk: coverage of TCAP",
    "replicated_uniques": "Risk: replicated uniques",
    "copied_uniques": "Risk: copied uniques",
}
by_step = pd.concat(scores).reindex(columns=list(MEASURES)).astype(float)
by_step = by_step.groupby(level=0, sort=False)
mean, error = by_step.mean(), by_step.sem()

NAMES = {"cart-rates": "Calibration (cart-rates)", "bootstrap": "Resampled records"}
steps = mean.rename(NAMES)
colours = [style.SERIES.get(name, style.INK) for name in mean.index]
figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.3), sharey=True, width_ratios=[3, 2, 2])
for axis, column, title, label in zip(
    axes,
    ["table_cio", "tcap", "replicated_uniques"],
    ["Utility", "Risk of inference", "Risk of copying"],
    ["Table CIO", "TCAP", "Replicated uniques"],
    strict=True,
):
    axis.scatter(steps[column], range(len(steps)), c=colours, zorder=3)
    axis.axvline(mean.loc["cart", column], color=style.SERIES["cart"], lw=0.8, ls="--")
    axis.set(title=title, xlabel=label)
    axis.margins(x=0.12)
    axis.grid(axis="y")
axes[0].scatter(
    steps.small_groups,
    range(len(steps)),
    marker="D",
    s=55,
    facecolors="none",
    edgecolors=style.GREY,
    label="Groups under 1% of the file only",
)
axes[0].set_yticks(range(len(steps)), steps.index)
axes[0].set_ylim(len(steps) - 0.5, -0.5)
axes[2].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
figure.legend(loc="outside upper center")
chapter.figure(
    figure,
    "steps",
    f"From `cart` to `cart-rates`, each row adding one change to the row above, with resampling below. Each dot is the mean of {count(draws, 'release')} of {count(size, 'record')}, and the dashed lines mark `cart`.",
    alt="Three dot plots with a row for each step from cart to cart-rates and one for resampling: table CIO, TCAP and replicated uniques.",
)

# %% tags=["narrative"]
bought = mean.table_cio.drop("bootstrap").diff().dropna().rename({"cart-rates": "Calibration"})
if len(bought):
    moves = (f"{name.lower()} ({number(by, '+.2f')})" for name, by in bought.items())
    say(
        f"In turn, table CIO moves with {listing(moves)}. "
        "What a change adds depends on those made before it."
    )

# %% [markdown]
# ## Against `cart` and resampling
#
# A score is not a conclusion, so also rate the study's tables and models, and count the findings that hold in a single release.

# %%
methods = {name: made[name] for name in ("cart", "cart-rates", "bootstrap")}
rated = assess(own_exhibits(people, design), people, methods, design)
followed = rated.findings[rated.findings.release.notna() & rated.findings.fate.isin(FATES)]
mean["findings_hold"] = (followed.fate == HOLDS).groupby(followed.method).mean()
mean["findings_lost"] = (followed.fate == LOST).groupby(followed.method).mean()

# How far cart-rates goes from cart (0) to resampling (1), where there is a gap to close.
gap = mean.loc["bootstrap"] - mean.loc["cart"]
closed = (mean.loc["cart-rates"] - mean.loc["cart"]) / gap.where(gap.abs() >= 0.02)

# %% tags=["hide-input"]
UTILITIES = list(MEASURES)[:7]
comparison = mean.loc[list(methods)].T.assign(closed=closed[UTILITIES])
chapter.table(
    comparison.rename(MEASURES, axis=0)
    .rename(columns={"bootstrap": "Resampled", "closed": "Gap closed"})
    .rename_axis("Measure"),
    "comparison",
    "Utility and risk side by side. The last column is the share of the gap from `cart` to resampling that `cart-rates` closes, where that gap is at least 0.02. Each table CIO is averaged separately, so the first need not lie between the next two.",
    formats={"cart": ".3f", "cart-rates": ".3f", "Resampled": ".3f", "Gap closed": ".0%"},
    fold=False,
)
chapter.save(
    "cart_rates", mean.rename_axis("step").reset_index().assign(records=size, releases=draws)
)

# %% tags=["narrative"]
ours, theirs, noise = (mean.loc[name] for name in ("cart-rates", "cart", "bootstrap"))
RISKS = {"tcap": "TCAP", "replicated_uniques": "replicated uniques"}
rise = (ours - theirs)[list(RISKS)].dropna()
chance = 2 * np.hypot(error.loc["cart"], error.loc["cart-rates"]).fillna(0)[rise.index]
riskier = [RISKS[name] for name in rise.index[rise > chance]]
risk_words = (
    f"at more risk than `cart` by {listing(riskier)}"
    if riskier
    else "at no more risk than `cart`"
    if (rise <= 0).all()
    else "with no rise in risk beyond chance"
)
risk_figures = (
    f"Replicated uniques are {ours.replicated_uniques:.1%} against {theirs.replicated_uniques:.1%} for `cart`"
    + (f", and TCAP is {ours.tcap:.3f} against {theirs.tcap:.3f}." if "tcap" in rise else ".")
)
if pd.notna(ours.small_groups):
    say(
        f"For groups under 1% of the file, table CIO is {ours.small_groups:.2f} under `cart-rates`, "
        f"{theirs.small_groups:.2f} under `cart` and {noise.small_groups:.2f} under resampling."
    )
if (closed[UTILITIES] > 1).any():
    say(
        "A share above 100% is possible because balancing and calibration remove noise that resampling keeps. "
        "It means that a release is closer to this original, not that it knows more about the population."
    )

share = closed.table_cio
if pd.isna(ours.table_cio):
    headline = f"With no table to score, the gap to resampling is undefined. `cart-rates` comes {risk_words}."
elif pd.isna(share) or gap.table_cio < 0:
    share = np.nan
    headline = f"`cart` already does about as well as resampling on these tables, so there is no gap to close. `cart-rates` comes {risk_words}."
else:
    extent = "all" if share >= 1 else f"{share:.0%}" if share > 0 else "none"
    headline = f"`cart-rates` closes {extent} of the gap in table accuracy between `cart` and resampled records, {risk_words}."
details = [
    f"Table CIO is {ours.table_cio:.2f}, against {theirs.table_cio:.2f} for `cart` and {noise.table_cio:.2f} for resampling."
    * pd.notna(ours.table_cio),
    f"In a single release {ours.findings_hold:.0%} of the findings hold, against {theirs.findings_hold:.0%} for `cart`."
    * pd.notna(ours.findings_hold),
    risk_figures,
]
chapter.verdict(
    f"**{headline}** {' '.join(details)}\n\n"
    "`cart-rates` is calibrated to two-way tables, so tables like these show it at its best."
)
chapter.conclude(
    "This book's synthesiser, cart-rates, closes at least three quarters of the gap in table accuracy between standard CART and resampled records, at no more disclosure risk than CART.",
    None if pd.isna(share) else bool(share >= 0.75 and not riskier),
    f"interval overlap goes from {number(theirs.table_cio)} to {number(ours.table_cio)} (resampling: {number(noise.table_cio)}), "
    f"and risk (TCAP) from {number(theirs.tcap, '.3f')} to {number(ours.tcap, '.3f')}",
)

# %% [markdown]
# ## Limits
#
# - The method was developed on the 2011 Census teaching file. The American Community Survey excerpts and the stand-in's study tables also informed the order of variables and the size of the leaves, so none of the three is an independent test of it. The nine papers' findings played no part.
# - Calibration aims at two-way tables, so table CIO and findings on such tables, the two-way ratio, and regressions with only main effects all favour it. What involves three or more variables still depends on the trees.
# - A release all but publishes the large cells of every two-way table, and with them any small cell that is the only one in its row. TCAP and replicated uniques measure two kinds of attack, and no figure here is a guarantee of privacy.
# - Its risk is not always below `cart`'s. Where `cart` flattens a strong link between keys and targets, keeping that link raises TCAP. In a file with very few variables, any faithful release is much like a resample.
# - Its releases vary less than the combining rules assume. Raab's intervals are then a little too wide, and Reiter's rule falls back on the ordinary variance.
# - These are raw releases. `replication synthesise` also smooths rare numbers and pools rare categories, which costs the rarest groups their findings.
