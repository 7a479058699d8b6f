# ---
# jupyter:
#   replication:
#     needs: [analyses]
# ---

# %% [markdown]
# # The study's own tables and models
#
# The nine reanalysed papers need the 1991 SAR, but one can ask of any census whether its conclusions survive synthesis.
# This chapter takes the tables and models in the study file, runs them on every release, and rates them by the rule in {doc}`/notebooks/methods`.
# {doc}`/book/guide/study-file` shows how to add your own, with your own findings.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd

from replication import FATES, METHODS, Chapter, Rated, defaults, plots, say, severity_tally

# %% tags=["parameters"]
m = defaults.m  # releases of each method
methods = defaults.methods
thorough = None  # adds cart, models and figures; None leaves them out beside the nine papers
thresholds = defaults.thresholds  # lost below, holds from, holds to; empty means 1/3, 2/3 and 3/2

# %%
chapter = Chapter.open("own_analyses", globals())
page, analyses = chapter.page, chapter.study

if thorough is None:
    thorough = chapter.has("outside") or not chapter.has("sar1991")
if analyses.tables and not thorough:
    analyses = replace(analyses, models=())
comparators = [name for name in methods if name in METHODS and METHODS[name].kind == "comparator"]
left_out = [] if analyses.keys else comparators
wanted = ["cart", *methods] if thorough else methods

# %% [markdown]
# ## The analyses
#
# Each table gives percentages or means within its rows, and each model is a regression.
# Where the study file states no findings, the shared rule chooses them from the original, before any release is opened.

# %%
exhibits = chapter.population.of(chapter.people, analyses).exhibits()
possible = [name for name in wanted if name not in left_out]
rated = Rated(chapter, "The study's own analyses", exhibits, possible, m, thresholds)

ratings, single = rated.ratings, rated.ratings.query("imputation == 'single'")
counted = rated.findings[rated.findings.fate.isin(FATES)]
singles = counted[counted.imputation == "single"]  # a row for each finding and release
each = singles.drop_duplicates(["exhibit", "finding"])
tally = severity_tally(ratings, "exhibit").xs("single", level="imputation")

# %% tags=["narrative"]
say(
    """
We rate {% filter listing %}
{% if analyses.tables %}{{ analyses.tables | length | count("table") }}{% endif %}

{% if analyses.models %}{{ analyses.models | length | count("model") }}{% endif %}
{% endfilter %}.
{% set stated = each.provenance.eq("stated in the study file").sum() %}
The original supports {{ each | length | count("finding") }} in them{% if stated %}, {{ stated }} of which the study file states{% endif %}.
{% if each.hidden.any() %}
Of these, {{ each.hidden.sum() }} would reveal small cells, so we count but never show them.
{% endif %}
{% if not thorough %}
To save time, this build uses only the releases that other chapters make, and leaves out {% if analyses.models != study.models %}the study's models and {% endif %}the figure for each analysis.
`--set thorough=true` adds `cart` and the rest.
{% endif %}
{% if left_out %}
PRAM and suppression are left out, because the study names no keys.
{% endif %}
{% if "cart-2020" in methods %}
`cart-2020` fits its trees to random pieces of the file that are no smaller than the 2020 paper's, so a small file stays whole.
{% endif %}
""",
    analyses=analyses,
    study=chapter.study,
    each=each,
    thorough=thorough,
    left_out=left_out,
    methods=rated.kinds,
)
page.figure(
    plots.severity_grid(ratings, by="exhibit"),
    "severity-grid",
    "**How badly each analysis suffers.** {{ words.layers() }}",
    "A grid of ratings, with a row for each analysis and a column for each method. {{ words.tallies(tally) }}",
    tally=tally,
)

# %% [markdown]
# ## How many findings are lost?
#
# A rating has only three levels, so it is a coarse measure.
# Counting every finding in every release gives a finer one.

# %%
lost = (singles.fate == "lost").groupby([singles.method, singles.release]).sum()
lost = lost.groupby("method").mean()
severe = (single.severity == "Severe").groupby(single.method).sum()
ever = (single.lost_headline > 0).groupby(single.method).sum()  # in any one release

if len(singles):
    page.figure(
        plots.fate_bars(singles),
        "fates",
        "**The fate of the findings** in a single release, averaged over each method's releases.",
        "A bar for each method, divided into findings that hold, change in emphasis and are lost. "
        "The number lost is {{ words.by_method(lost, '.1f') }}.",
        lost=lost,
    )

# %% [markdown]
# By *the papers' CART* we mean `cart` and `cart-2020`, or whichever of them was run.
# Where they disagree, a claim is recorded as undecided.
# The answer at the top of the page gives the outcome of each claim, with its evidence.

# %%
carts = [name for name in ("cart", "cart-2020") if name in lost]
rates, noise = ([name] if name in lost else [] for name in ("cart-rates", "bootstrap"))
answers = {}


def agreed(outcomes):
    """A claim's truth, if it is the same under each CART."""
    return bool(outcomes.all()) if outcomes.nunique() == 1 else None


def conclude(claim, outcomes, evidence, **values):
    if not carts:
        evidence = "no finding counts" if singles.empty else "neither kind of CART was run"
    chapter.results.conclude(claim, agreed(outcomes), evidence, **values)
    answers[claim] = chapter.results.conclusions[claim] | {"under": outcomes.index[outcomes]}


# %% [markdown]
# Does it lose a headline finding often enough for an analysis to be rated Severe, and does `cart-rates` lose fewer findings?
# {doc}`/notebooks/beyond/frontier` sets each method's disclosure risk beside its accuracy.


# %%
def rates_lose_fewer(lost, carts):
    """Under each CART. There is nothing to decide if none of them loses a finding."""
    if "cart-rates" not in lost or not lost[[*carts, "cart-rates"]].any():
        return pd.Series(dtype=bool)
    return lost[carts] > lost["cart-rates"]


conclude(
    "Under the papers' CART, at least one analysis is rated Severe.",
    severe[carts] > 0,
    "of {{ n | count('analysis', 'analyses') }}, the number rated Severe is {{ words.by_method(severe, 'd') }}"
    "{% if masked %}; the number in which any release loses a headline is {{ words.by_method(ever, 'd') }}{% endif %}",
    n=len(exhibits),
    severe=severe[carts + noise],
    ever=ever[carts + noise],
    masked=(ever > severe)[carts].any(),
)
conclude(
    "cart-rates loses fewer findings than the papers' CART.",
    rates_lose_fewer(lost, carts),
    "of {{ n | count('finding') }}, the average release loses {{ words.by_method(lost, '.1f') }}",
    n=len(each),
    lost=lost[carts + rates + noise],
)

# %% [markdown]
# ## Does pooling help?
#
# Pooling removes the noise of a draw, but not a bias that every release shares.
# We say that it helps if more ratings improve than worsen.


# %%
def pooling(ratings):
    """The ratings compared, improved and worsened, and whether that helps, if any shows harm."""
    rows = ratings[ratings.severity != "Not rated"].set_index(["method", "exhibit"])
    single, pooled = (rows.severity[rows.imputation == name] for name in ("single", "multiple"))
    single, pooled = single.align(pooled, join="inner")
    better, worse = (pooled < single).sum(), (pooled > single).sum()
    harmed = (single > "No effect").any() or (pooled > "No effect").any()
    return len(single), better, worse, pd.Series([better > worse] if harmed else [], dtype=bool)


n, better, worse, helps = pooling(ratings[ratings.method.isin(carts)])
conclude(
    "Pooling several releases improves the ratings of the papers' CART.",
    helps,
    "{% if n %}pooling {{ m }} releases improves {{ better }} of {{ n | count('rating') }} and worsens {{ worse }}"
    "{% else %}there is no pooled rating to compare{% endif %}",
    m=m,
    n=n,
    better=better,
    worse=worse,
)

# %% [markdown]
# ## Do small groups lose more?
#
# A finding in a table is filed under the group that it names, or the smaller if it names two.
# We then split the findings in half by the size of that group, and ask how often each half holds.
# Findings in models have no one group, and hidden findings have no size that may be shown, so both are left out.

# %%
FEWEST = 3  # findings in each half


def holding_by_half(sized, cut):
    """The share of findings that hold, by method. Empty if a half has too few findings."""
    half = (sized.group_size < cut).map({True: "smaller", False: "larger"})
    counts = half[~sized.duplicated(["exhibit", "finding"])].value_counts()
    if len(counts) < 2 or counts.min() < FEWEST:
        return pd.DataFrame(columns=["smaller", "larger"], dtype=float)
    return (sized.fate == "holds").groupby([sized.method, half]).mean().unstack()


def smaller_fare_worse(halves):
    """Under each method. There is nothing to decide if every finding holds."""
    outcomes = halves.smaller < halves.larger
    return outcomes if (halves < 1).any(axis=None) else outcomes.iloc[:0]


sized = singles.dropna(subset="group_size")
sizes = each.group_size.dropna()
cut = sizes.median()
below, share = (sizes < cut).sum(), cut / len(chapter.people)
halves = holding_by_half(sized, cut).filter(carts + noise, axis=0)
conclude(
    "The papers' CART keeps fewer of the findings about smaller groups.",
    smaller_fare_worse(halves.filter(carts, axis=0)),
    "{% if halves.empty %}a half has fewer than {{ fewest }} findings{% else %}the share that holds is "
    "{{ words.by_method(halves.smaller, '.0%') }} in the smaller half, against "
    "{{ words.by_method(halves.larger, '.0%') }} in the larger{% endif %}",
    halves=halves,
    fewest=FEWEST,
)

# %% tags=["hide-input"]
shown = list(dict.fromkeys(rated.featured + noise))
if len(sized):
    size, rule, style = (plots.style.WIDTH, 3), rated.thresholds, plots.style
    figure, axes = plt.subplots(1, len(shown), figsize=size, sharey=True, squeeze=False)
    for axis, method in zip(axes[0], shown, strict=True):
        mine = sized[sized.method == method].fillna({"retention": 0})
        points = mine.groupby(["exhibit", "finding"])[["group_size", "retention"]].mean()
        x, y = 100 * points.group_size / len(chapter.people), points.retention.clip(-0.5, 2)
        axis.axhspan(rule.holds_from, rule.holds_to, color=style.HARM[0], alpha=0.5, lw=0)
        axis.axhspan(-0.5, rule.lost_below, color=style.HARM[2], alpha=0.3, lw=0)
        axis.axvline(100 * share, color=style.GREY, linestyle=":", linewidth=1)
        axis.plot(x, y, "o", color=style.INK, ms=3, clip_on=False)
        axis.set(title=method, xscale="log", ylim=(-0.5, 2))
        axis.xaxis.set_major_formatter("{x:g}")
        axis.tick_params(which="minor", bottom=False, labelbottom=False)
    for word, y in {"holds": (rule.holds_from + rule.holds_to) / 2, "lost": -0.1}.items():
        axis.text(1.03, y, word, transform=axis.get_yaxis_transform(), va="center", size=8.5)
    axes[0, 0].set_ylabel("Mean retention (1 is the original)")
    axes[0, (len(shown) - 1) // 2].set_xlabel("Group's share of the file (%, log scale)")
    page.figure(
        figure,
        "groups",
        "**How much of each finding survives, by the size of its group.** Each mark is a finding, and marks off the axis sit at its edge. "
        "The smaller half is left of the dotted line: {{ below }} of {{ sizes | length | count('finding') }}, about groups of under {{ share | percent }} of the file.",
        "A scatter plot for each method, of retention against the size of the finding's group.",
        below=below,
        sizes=sizes,
        share=share,
    )

# %% tags=["narrative"]
chapter.verdict(
    """
{% if singles.empty %}
**Not rated.** The original supports no finding in these analyses, so there is none to lose.
That is usual in a small file. The scores at the foot of the page still apply.
{% else %}
**With single releases of {{ shown[0] | method }}, the ratings are {{ words.tally(tally.loc[shown[0]]) }}.**
{% for name in shown[1:] %}
{{ name | method }} gives {{ words.tally(tally.loc[name]) }}.
{% endfor %}

{% for it in answers.values() %}
- *{{ it.claim }}* **{% if it.outcome == "undecided" and it.under | length %}Only with {{ it.under[0] | method }}{% else %}{{ it.outcome.capitalize() }}{% endif %}**: {{ it.evidence }}.
{% endfor %}
{% endif %}
""",
    singles=singles,
    shown=shown,
    tally=tally,
    answers=answers,
)

# %% [markdown]
# ## Each analysis
#
# Where a large analysis is drawn, only the rows and columns in which a method strays furthest are shown, and the folded table has every cell.


# %%
def dots(cells, unit):
    truth = cells[cells.method == "original"].set_index(["row", "column"])
    values = cells.set_index(["row", "column"]).value
    strays = (values - truth.value).abs() / truth.margin[truth.margin > 0]
    for axis, most in {"column": 4, "row": 12}.items():
        ranked = strays.groupby(axis).max()
        kept = (ranked.dropna() if ranked.notna().any() else ranked.fillna(0)).nlargest(most).index
        cells, strays = cells[cells[axis].isin(kept)], strays[strays.index.isin(kept, axis)]
    return plots.dots(cells, unit)


for exhibit, kind in single.groupby("exhibit", sort=False).kind.first().items():
    say("### {{ exhibit }}", exhibit=exhibit)
    if thorough:
        unit = {"percentages": "Per cent of the row", "means": "Mean"}.get(kind, "Coefficient")
        rated.show(exhibit, unit, dots)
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
