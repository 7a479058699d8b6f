# ---
# jupyter:
#   replication:
#     needs: [analyses]
#     quick: {m: 3}
# ---

# %% [markdown]
# # The study's own tables and models
#
# The nine papers need the 1991 SAR, but the question that they test can be put to any census.
# This chapter takes the tables and models in the study file, runs them on every release, and rates them by the rule in {doc}`/notebooks/methods`.
# {doc}`/book/guide/study-file` shows how to add your own, with your own findings.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
m = 10  # releases of each method
methods = [
    "cart-2020",
    "cart-rates",
    "bootstrap",
    "independent",
    "pram",
    "suppression",
    "pram+suppression",
]
add_cart = None  # None adds cart unless the nine papers are in the book; or True, or False
thresholds = []  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2
small_share = 0.01  # a group is small if it holds less than this share of the file

# %% tags=["hide-input"]
import matplotlib.pyplot as plt

from replication.chapters import Chapter, count, listing, say, text
from replication.chapters.ratings import Rated
from replication.narration import style
from replication.narration.grid import fate_bars, rating_tally, severity_grid, tally_in_words
from replication.narration.severity import method_name
from replication.rating.findings import STUDY_FILE
from replication.rating.own import own_exhibits
from replication.rating.severity import FATES, HOLDS, LOST, RATINGS, SEVERE
from replication.synthesis.methods import named

chapter = Chapter("own_analyses", data, study, synthetic, seed, quick, build)

if add_cart is None:
    add_cart = not chapter.has("sar1991")
wanted = ["cart"] * bool(add_cart) + [name for name in methods if name != "outside"]
possible = [name for name in wanted if chapter.study.keys or named(name).kind != "comparator"]

# %% [markdown]
# ## The analyses
#
# Each table gives percentages within its rows, and each model is a regression.
# Where the study file states no findings, the shared rule chooses them from the original, before any release is opened.

# %%
exhibits = own_exhibits(chapter.people, chapter.study)
rated = Rated(chapter, "The study's own analyses", exhibits, possible, m, thresholds)

ratings = rated.ratings
counted = rated.findings[rated.findings.fate.isin(FATES)]
singles = counted[counted.imputation == "single"]  # a row for each finding and release

# %% tags=["narrative"]
rated_methods = list(ratings.method.unique())
lead = rated.featured[0]
each = singles.drop_duplicates(["exhibit", "finding"])
stated = (each.provenance == STUDY_FILE).sum()
lines = [
    f"The study has {count(len(chapter.study.tables), 'table')} and "
    f"{count(len(chapter.study.models), 'model')}.",
    f"The original supports {count(len(each), 'finding')} in them"
    + f", {stated} of which the study file states" * bool(stated)
    + ".",
]
if each.hidden.any():
    lines.append(
        f"Of these, {each.hidden.sum()} would reveal small cells, so we count but never show them."
    )
if "cart" not in rated_methods and chapter.has("sar1991"):
    lines.append(
        "To save time, this build uses only the releases that the nine papers made; "
        "`--set add_cart=true` adds `cart`."
    )
if len(possible) < len(wanted):
    lines.append("PRAM and suppression are left out, because the study names no keys.")
if "cart-2020" in rated_methods:
    lines.append(
        "`cart-2020` fits its trees to random pieces of the file, as the 2020 paper did with a "
        "million records, so the smaller the file, the more it is handicapped."
    )
say("\n".join(lines))

# %% tags=["hide-input"]
chapter.figure(
    severity_grid(ratings, by="exhibit"),
    "severity-grid",
    "**How badly each analysis suffers.** “Single” rates each release and averages; “pooled” "
    "combines the releases first. A method that gives one file has one rating.",
    "A grid of analyses by methods. Each cell says No effect, Moderate, Severe or Not rated.",
)

# %% [markdown]
# ## How many findings are lost?
#
# A rating turns on the worst headline finding, so it is a coarse measure.
# Counting every finding in every release gives a finer one.

# %%
per_release = (singles.fate == LOST).groupby([singles.method, singles.release]).sum()
lost = per_release.groupby("method").mean()

single = ratings[ratings.imputation == "single"]
severe = (single.severity == SEVERE).groupby(single.method).sum()

# %% tags=["hide-input"]
if len(singles):
    chapter.figure(
        fate_bars(singles),
        "fates",
        "**The fate of the findings** in a single release, averaged over each method's releases.",
        "A bar for each method, divided into findings that hold, change in emphasis and are lost.",
    )

# %% tags=["narrative"]
# “CART as in the papers” is each of these that was run. A claim must hold for all of them.
carts = [method for method in ("cart", "cart-2020") if method in lost]


def under(values, spec):
    return listing(f"{value:{spec}} under {method}" for method, value in values.items())


def quoted(words):
    """Plain evidence, with each method's name set as code."""
    return " ".join(
        word.replace(name, method_name(name))
        if (name := word.strip(",.;:")) in rated_methods
        else word
        for word in words.split()
    )


def conclude(claim, holds, evidence):
    chapter.conclude(claim, holds, evidence)
    answer = {True: "Yes", False: "No", None: "Undecided"}[holds]
    return f"**{answer}**: {quoted(evidence)}."


NO_EVIDENCE = "no finding counts" if singles.empty else "the methods to compare were not run"
NOISE = ["bootstrap"] * ("bootstrap" in lost)
headline = conclude(
    "CART as in the papers loses a headline finding.",
    bool(severe[carts].all()) if carts else None,
    f"of {count(len(exhibits), 'analysis', 'analyses')}, the number rated Severe is "
    + under(severe[carts + NOISE], "d")
    if carts
    else NO_EVIDENCE,
)
comparable = bool(carts) and "cart-rates" in lost
fewer = conclude(
    "cart-rates loses fewer findings than CART as in the papers.",
    bool((lost["cart-rates"] < lost[carts]).all()) if comparable and lost[carts].any() else None,
    f"of {count(len(each), 'finding')}, a release loses on average "
    + under(lost[[*carts, "cart-rates", *NOISE]], ".1f")
    if comparable
    else NO_EVIDENCE,
)
say(
    f"""
By *CART as in the papers* we mean `cart` and `cart-2020`, or whichever of them was run, and a claim must hold for each.

- Does it lose a headline finding, so that some analysis is rated Severe? {headline}
- Does `cart-rates` lose fewer findings? {fewer}

{{doc}}`/notebooks/beyond/comparators` sets each method's disclosure risk beside its ratings.
"""
)

# %% [markdown]
# ## Does pooling help?
#
# Pooling removes the noise of a draw, but not a bias that every release shares.
# We say that it helps if more ratings improve than worsen.

# %%
harm = ratings.assign(harm=ratings.severity.map({r: i for i, r in enumerate(RATINGS)}))
harm = harm.pivot(index=["method", "exhibit"], columns="imputation", values="harm")
harm = harm.reindex(columns=["single", "multiple"]).dropna()
change = (harm.multiple - harm.single).loc[lambda c: c.index.isin(carts, level="method")]

# %% tags=["narrative"]
better, worse = (change < 0).sum(), (change > 0).sum()
pooling = conclude(
    "Pooling several releases improves the ratings of CART as in the papers.",
    bool(better > worse) if len(change) and (better + worse or severe[carts].any()) else None,
    f"with {m} releases pooled, {better} of {count(len(change), 'rating')} "
    f"{'improves' if better == 1 else 'improve'} and {worse} {'worsens' if worse == 1 else 'worsen'}"
    if len(change)
    else "there is no pooled rating to compare",
)
say(f"Does it help CART as in the papers? {pooling}")

# %% [markdown]
# ## Do small groups lose more?
#
# A finding in a table compares two groups, and we file it under the smaller.
# Findings in models have no one group, and hidden findings have no size that may be shown, so both are left out here.

# %%
sized = singles.dropna(subset="group_size")
is_small = sized.group_size < small_share * len(chapter.people)
share_lost = (sized.fate == LOST).groupby([sized.method, is_small]).mean().unstack()
share_lost = share_lost.reindex(columns=[True, False]).set_axis(["small", "large"], axis=1)

# %% tags=["hide-input"]
drawn = [
    method for method in dict.fromkeys([*rated.featured, *NOISE]) if method in share_lost.index
]
if drawn:
    figure, axes = plt.subplots(
        1, len(drawn), figsize=(style.WIDTH, 3), sharex=True, sharey=True, squeeze=False
    )
    rule = rated.thresholds
    for axis, method in zip(axes[0], drawn, strict=True):
        mine = sized[sized.method == method].fillna({"retention": 0})
        points = mine.groupby(["exhibit", "finding"])[["group_size", "retention"]].mean()
        share = 100 * points.group_size / len(chapter.people)
        axis.axhspan(
            rule.holds_from, rule.holds_to, color=style.SEVERITY[RATINGS[0]], alpha=0.5, lw=0
        )
        axis.axhspan(-0.5, rule.lost_below, color=style.SEVERITY[SEVERE], alpha=0.3, lw=0)
        axis.axvline(100 * small_share, color=style.GREY, linestyle=":", linewidth=1)
        axis.plot(share, points.retention.clip(-0.5, 2), "o", color=style.INK, ms=3, clip_on=False)
        axis.set(title=method, xscale="log", ylim=(-0.5, 2))
        axis.xaxis.set_major_formatter("{x:g}")
        axis.tick_params(which="minor", bottom=False, labelbottom=False)
    for word, y in {HOLDS: (rule.holds_from + rule.holds_to) / 2, LOST: -0.1}.items():
        axis.text(1.03, y, word, transform=axis.get_yaxis_transform(), va="center", size=8.5)
    axes[0, 0].set_ylabel("Mean retention (1 is the original)")
    axes[0, (len(drawn) - 1) // 2].set_xlabel("Group's share of the file (%, log scale)")
    chapter.figure(
        figure,
        "groups",
        "**How much of each finding survives, by the size of its group.** Each mark is a finding. "
        "Small groups are left of the dotted line; marks off the axis sit at its edge.",
        "A scatter plot for each method, of retention against the size of the finding's group.",
    )

# %% tags=["narrative"]
in_carts = share_lost[share_lost.index.isin(carts)].dropna()
kinds = is_small[sized.method == lead].groupby([sized.exhibit, sized.finding]).first()
groups = conclude(
    "CART as in the papers loses findings about small groups more often than others.",
    bool((in_carts.small > in_carts.large).all()) if in_carts.to_numpy().any() else None,
    "it loses "
    + listing(
        f"{row.small:.0%} against {row.large:.0%} under {method}"
        for method, row in in_carts.iterrows()
    )
    if len(in_carts)
    else "the findings do not cover both small and large groups"
    if carts
    else NO_EVIDENCE,
)
lines = [
    f"A group is small if it holds under {100 * small_share:g}% of the file, as it does in "
    f"{kinds.sum()} of {count(len(kinds), 'finding')}.",
    f"Does CART as in the papers lose those more often than the others? {groups}",
]
if NOISE and len(in_carts):
    noise = share_lost.loc["bootstrap"]
    lines.append(f"Resampling alone loses {noise.small:.0%} against {noise.large:.0%}.")
say("\n".join(lines))

tally = rating_tally(ratings, "exhibit").xs("single", level="imputation")
opening = f"**Single releases of {method_name(lead)} give {tally_in_words(tally.loc[lead])}.**"
others = " ".join(
    f"With {method_name(method)} the tally is {tally_in_words(tally.loc[method])}."
    for method in dict.fromkeys([*rated.featured[1:], *NOISE])
    if method != lead
)
chapter.verdict(
    f"""
{opening} {others}

- *Does CART as in the papers lose a headline finding?* {headline}
- *Does `cart-rates` lose fewer findings?* {fewer}
- *Does pooling releases improve the ratings?* {pooling}
- *Are findings about small groups lost more often than others?* {groups}
"""
    if len(singles)
    else "**Not rated.** The original supports no finding in these analyses, so there is none to "
    "lose. That is usual in a small file. The scores at the foot of the page still apply."
)

# %% [markdown]
# ## Each analysis

# %% tags=["narrative"]
for exhibit, kind in single.groupby("exhibit", sort=False).kind.first().items():
    say(f"### {text(exhibit)}")
    rated.show(exhibit, "Per cent of the row" if kind == "percentages" else "Coefficient")
    rated.narrate(exhibit)

# %% [markdown]
# ## Scores

# %% tags=["narrative"]
rated.scores()

# %% [markdown]
# ## Limits
#
# - The shared rule picks the largest clear effects, which need not be the ones that an analyst cares about. State your own findings if you have them.
# - The four answers describe these analyses of this file. They are counts, not tests: the findings share people, variables and releases.
# - Findings about small groups must be large to count at all, so the two sets of findings differ in more than the size of their groups.
