# ---
# jupyter:
#   replication:
#     needs: [analyses]
#     quick: {m: 3}
# ---

# %% [markdown]
# # The study's own tables and models
#
# The nine reanalysed papers need the 1991 SAR, but one can ask of any census whether its conclusions survive synthesis.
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
thorough = None  # adds cart, models and figures; None leaves them out beside the nine papers
thresholds = []  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %% tags=["hide-input"]
from dataclasses import replace

import matplotlib.pyplot as plt

from replication.chapters import Chapter, count, listing, say, text
from replication.chapters.ratings import Rated
from replication.narration import style
from replication.narration.exhibits import ORIGINAL, dots
from replication.narration.grid import (
    fate_bars,
    rating_tally,
    severity_grid,
    tallies_in_words,
    tally_in_words,
)
from replication.narration.severity import method_name
from replication.rating.findings import STUDY_FILE
from replication.rating.own import own_exhibits
from replication.rating.severity import FATES, HOLDS, LOST, RATINGS, SEVERE
from replication.scoring.equivalence import percent
from replication.synthesis.methods import named

chapter = Chapter("own_analyses", data, study, synthetic, seed, quick, build)

if thorough is None:
    thorough = chapter.has("outside") or not chapter.has("sar1991")
if chapter.study.tables and not thorough:
    analyses = replace(chapter.study, models=())
else:
    analyses = chapter.study
wanted = ["cart"] * bool(thorough) + [name for name in methods if name != "outside"]
possible = [name for name in wanted if chapter.study.keys or named(name).kind != "comparator"]

# %% [markdown]
# ## The analyses
#
# Each table gives percentages within its rows, and each model is a regression.
# Where the study file states no findings, the shared rule chooses them from the original, before any release is opened.

# %%
exhibits = own_exhibits(chapter.people, analyses)
rated = Rated(chapter, "The study's own analyses", exhibits, possible, m, thresholds)

ratings = rated.ratings
counted = rated.findings[rated.findings.fate.isin(FATES)]
singles = counted[counted.imputation == "single"]  # a row for each finding and release

# %% tags=["narrative"]
rated_methods = list(ratings.method.unique())
lead = rated.featured[0]
each = singles.drop_duplicates(["exhibit", "finding"])
stated = (each.provenance == STUDY_FILE).sum()
kinds = {"table": analyses.tables, "model": analyses.models}
lines = [
    f"We rate {listing(count(len(specs), kind) for kind, specs in kinds.items() if specs)}.",
    f"The original supports {count(len(each), 'finding')} in them"
    + f", {stated} of which the study file states" * bool(stated)
    + ".",
]
if each.hidden.any():
    lines.append(
        f"Of these, {each.hidden.sum()} would reveal small cells, so we count but never show them."
    )
if not thorough:
    lines.append(
        "To save time, this build uses only the releases that other chapters make, and leaves out "
        + "the study's models and " * (len(analyses.models) < len(chapter.study.models))
        + "the figure for each analysis. `--set thorough=true` adds `cart` and the rest."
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
    "A grid of ratings, with a row for each analysis and a column for each method. "
    + tallies_in_words(ratings, "exhibit"),
)

# %% [markdown]
# ## How many findings are lost?
#
# A rating has only three levels, so it is a coarse measure.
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
        "A bar for each method, divided into findings that hold, change in emphasis and are lost. "
        f"The number lost is {listing(f'{n:.1f} for {method}' for method, n in lost.items())}.",
    )

# %% tags=["narrative"]
carts = [method for method in ("cart", "cart-2020") if method in lost]
NOISE = ["bootstrap"] * ("bootstrap" in lost)


def conclude(claim, outcomes, evidence):
    """Record and word a claim, given its truth under each CART, if the data can decide it."""
    true = [method for method, holds in outcomes.items() if holds]
    if not outcomes:
        holds, answer = None, "Undecided"
    elif len(true) in (0, len(outcomes)):
        holds, answer = bool(true), "Yes" if true else "No"
    else:
        holds, answer = None, f"Only with {listing(map(method_name, true))}"
    if not carts:
        evidence = "no finding counts" if singles.empty else "neither kind of CART was run"
    chapter.conclude(claim, holds, evidence.replace("`", ""))
    return f"**{answer}**: {evidence}."


def each_of(values, spec):
    return listing(f"{value:{spec}} with `{method}`" for method, value in values.items())


headline = conclude(
    "Under the papers' CART, at least one analysis is rated Severe.",
    {method: severe[method] > 0 for method in carts},
    f"of {count(len(exhibits), 'analysis', 'analyses')}, the number rated Severe is "
    + each_of(severe[carts + NOISE], "d"),
)
rates = ["cart-rates"] * ("cart-rates" in lost)
fewer = conclude(
    "cart-rates loses fewer findings than the papers' CART.",
    {c: lost[r] < lost[c] for c in carts for r in rates if lost[carts + rates].any()},
    f"of {count(len(each), 'finding')}, the average release loses "
    + each_of(lost[carts + rates + NOISE], ".1f"),
)
ever = (single.lost_headline > 0).groupby(single.method).sum()
if (ever[carts] > severe[carts]).any():
    headline += (
        " The number in which at least one release loses a headline is "
        f"{each_of(ever[carts + NOISE], 'd')}."
    )
say(
    f"""
By *the papers' CART* we mean `cart` and `cart-2020`, or whichever of them was run.
Where they disagree, the claim is recorded as undecided.

- Does it lose a headline finding often enough for an analysis to be rated Severe? {headline}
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
rank = {rating: place for place, rating in enumerate(RATINGS)}
harm = ratings[ratings.method.isin(carts)].assign(harm=lambda r: r.severity.map(rank))
harm = harm.pivot(index=["method", "exhibit"], columns="imputation", values="harm")
harm = harm.reindex(columns=["single", "multiple"]).dropna()
change = harm.multiple - harm.single

# %% tags=["narrative"]
better, worse = (change < 0).sum(), (change > 0).sum()
pooling = conclude(
    "Pooling several releases improves the ratings of the papers' CART.",
    {"both": better > worse} if harm.to_numpy().any() else {},
    f"with {m} releases pooled, {better} of {count(len(change), 'rating')} "
    f"{'improves' if better == 1 else 'improve'} and {worse} {'worsens' if worse == 1 else 'worsen'}"
    if len(change)
    else "there is no pooled rating to compare",
)
say(f"Does it help the papers' CART? {pooling}")

# %% [markdown]
# ## Do small groups lose more?
#
# A finding in a table is filed under the group that it names, or the smaller if it names two.
# We then split the findings in half by the size of that group, and ask how often each half holds.
# Findings in models have no one group, and hidden findings have no size that may be shown, so both are left out.

# %%
sized = singles.dropna(subset="group_size")
sizes = sized.drop_duplicates(["exhibit", "finding"]).group_size
cut = sizes.median()
half = (sized.group_size < cut).map({True: "smaller", False: "larger"})
holding = (sized.fate == HOLDS).groupby([sized.method, half]).mean()

# %% tags=["hide-input"]
drawn = [
    method for method in dict.fromkeys([*rated.featured, *NOISE]) if method in set(sized.method)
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
        axis.axvline(100 * cut / len(chapter.people), color=style.GREY, linestyle=":", linewidth=1)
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
        "The smaller half is left of the dotted line; marks off the axis sit at its edge.",
        "A scatter plot for each method, of retention against the size of the finding's group.",
    )

# %% tags=["narrative"]
FEWEST = 3
below, above = (sizes < cut).sum(), (sizes >= cut).sum()
halves = holding.unstack().loc[carts + NOISE] if min(below, above) >= FEWEST else None
groups = conclude(
    "The papers' CART keeps fewer of the findings about smaller groups.",
    {}
    if halves is None or (halves.loc[carts] == 1).all(axis=None)
    else (halves.smaller < halves.larger)[carts].to_dict(),
    f"a half has fewer than {FEWEST} findings"
    if halves is None
    else "in the smaller half against the larger, the share that holds is "
    + listing(
        f"{row.smaller:.0%} against {row.larger:.0%} with `{method}`"
        for method, row in halves.iterrows()
    ),
)
if halves is not None:
    say(
        f"The smaller half is {count(below, 'finding')} about groups of under "
        f"{percent(cut / len(chapter.people))} of the file, and the larger half is the other {above}."
    )
say(f"Does the papers' CART keep fewer of those about smaller groups? {groups}")

tally = rating_tally(ratings, "exhibit").xs("single", level="imputation")
opening = (
    f"**With single releases of {method_name(lead)}, the ratings are "
    f"{tally_in_words(tally.loc[lead])}.**"
)
others = " ".join(
    f"{method_name(method)} gives {tally_in_words(tally.loc[method])}."
    for method in dict.fromkeys([*rated.featured[1:], *NOISE])
    if method != lead
)
chapter.verdict(
    f"""
{opening} {others}

- *Does the papers' CART lose a headline often enough to be rated Severe?* {headline}
- *Does `cart-rates` lose fewer findings?* {fewer}
- *Does pooling releases improve the ratings?* {pooling}
- *Do findings about smaller groups fare worse?* {groups}
"""
    if len(singles)
    else "**Not rated.** The original supports no finding in these analyses, so there is none to "
    "lose. That is usual in a small file. The scores at the foot of the page still apply."
)

# %% [markdown]
# ## Each analysis


# %% tags=["narrative"]
def furthest(cells, unit):
    """Only the rows and columns in which a method strays most, for the original's margin."""
    truth = cells[cells.method == ORIGINAL].set_index(["row", "column"])
    values = cells.set_index(["row", "column"]).value
    strays = (values - truth.value).abs() / truth.margin[truth.margin > 0]
    for axis, most in {"column": 4, "row": 12}.items():
        ranked = strays.groupby(axis).max()
        kept = (ranked.dropna() if ranked.notna().any() else ranked.fillna(0)).nlargest(most).index
        cells, strays = cells[cells[axis].isin(kept)], strays[strays.index.isin(kept, axis)]
    return dots(cells, unit)


if thorough:
    say(
        "A large analysis is drawn only in the rows and columns where a method strays furthest "
        "from the original, and the folded table under it has every cell. Lines are the original's "
        "95% interval, and the range of a method's releases. Each panel has its own scale."
    )
for exhibit, kind in single.groupby("exhibit", sort=False).kind.first().items():
    say(f"### {text(exhibit)}")
    if thorough:
        rated.show(
            exhibit, "Per cent of the row" if kind == "percentages" else "Coefficient", furthest
        )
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
