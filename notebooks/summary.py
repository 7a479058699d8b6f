# ---
# jupyter:
#   replication:
#     needs: [sar1991]
#     reads: [papers/*]
# ---

# %% [markdown]
# # Do published conclusions survive synthesis?
#
# {cite:t}`taub2020` took papers written from the 1991 SAR, ran their analyses again on synthetic copies, and asked whether each author would still have reached the same conclusions.
# This page gathers the chapters that follow it, and answers that paper's three research questions.
# Tables 2 to 9 keep the paper's numbering; {doc}`/notebooks/methods` defines the scores and the rule that gives the ratings.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.stats import f_oneway

from replication import (
    FATES,
    SEVERITY,
    Chapter,
    Thresholds,
    concordance,
    mean_severity,
    plots,
    published,
    rate_findings,
    say,
    scorecard,
    severity_tally,
)

# %% tags=["parameters"]
other_thresholds = [  # each is lost below, holds from, holds to
    [0.0, 0.5, 2.0],
    [0.25, 0.5, 2.0],
    [0.25, 0.75, 1.33],
    [0.5, 0.75, 1.33],
    [0.5, 0.9, 1.1],
]

# %%
chapter = Chapter.open("summary", globals())
page = chapter.page
ratings, releases, findings = map(chapter.results.read, ["ratings", "releases", "findings"])
RATINGS, TABLES = ["No effect", "Moderate", "Severe"], ["percentages", "counts", "index"]

methods = list(ratings.method.unique())
lead = "cart-2020" if "cart-2020" in methods else methods[0]
compared = dict.fromkeys([lead, *chapter.run.outside, "cart-rates", "bootstrap"])
compared = [method for method in compared if method in methods]
ours = ratings[ratings.method == lead]
single = ours[ours.imputation == "single"]
titles = ratings.groupby("paper", sort=False).paper_title.first()
here = "Simulated" if chapter.simulated else "Here"

# %% [markdown]
# ## Every paper under every method
#
# An exhibit is *Severe* if a headline finding is lost or invented, *No effect* if every finding holds, and otherwise *Moderate*.
# A paper's rating is the average over its exhibits.

# %%
tally = severity_tally(ratings, "paper")
singly = tally.xs("single", level="imputation")

stated = findings[findings.method == lead].drop_duplicates(["paper", "exhibit", "finding"])
supported = stated[stated.fate.isin(FATES)]
headlines = (supported.role == "headline").groupby([supported.paper, supported.exhibit]).any()
unrated = single[single.counted == 0]

# %% tags=["narrative"]
page.figure(
    plots.severity_grid(ratings),
    "severity-grid",
    "**How badly each paper's conclusions suffer.** {{ words.layers() }} {{ words.beside(data) }}",
    "A grid of ratings, with a row for each paper and a column for each method. {{ words.tallies(singly) }}",
    data=chapter.source.kind,
    singly=singly,
)
say(
    """
A finding counts only if the original supports it at the 95% level.
Here {{ supported | length }} of {{ stated | length | count("finding") }} do, and **{{ headlines | length }} of the {{ single | length | count("exhibit") }} have a counted finding**.
{% if not unrated.empty %}
Left out of the average ratings, as Not rated: {% filter listing %}
{% for it in unrated.itertuples() %}
{{ it.exhibit }} of {{ it.paper_title }}
{% endfor %}
{% endfilter %}.
{% endif %}
{% if not headlines.all() %}
In {{ headlines.eq(false).sum() | count("rated exhibit") }} no headline counts, so only inventing one is Severe.
{% endif %}
""",
    stated=stated,
    supported=supported,
    headlines=headlines,
    single=single,
    unrated=unrated,
)

# %% [markdown]
# An average can hide a loss, so we keep beside it the worst exhibit and the number of releases in which any headline was lost or invented.
# Weak findings can also fail through sampling noise alone.
# Where a method does harm but `bootstrap` does as much, we say that it is *no worse than resampling*.


# %%
def summarise(exhibits, releases):
    """One paper, under one method and one kind of imputation."""
    first, printed = exhibits.iloc[0], exhibits.published_severity.dropna()
    worst = exhibits[exhibits.severity == exhibits.severity.max()].nlargest(1, "lost_headline")
    mine = releases[(releases.paper == first.paper) & (releases.method == first.method)]
    return {
        **first[["paper", "paper_title", "method", "imputation"]],
        "severity": mean_severity(exhibits.severity),
        "worst_exhibit": worst.exhibit.item(),
        "worst_severity": worst.severity.item(),
        "releases": exhibits.releases.max(),
        **exhibits[["roe", "cio_raab", "cio_reiter"]].mean(),
        "lost_headline": mine.release[mine.severity == "Severe"].nunique(),
        "published_severity": mean_severity(printed) if len(printed) else None,
    }


def like_resampling(papers):
    resampled = papers[papers.method == "bootstrap"]
    noise = papers[["paper", "imputation"]].merge(resampled, "left").severity
    harmed = (papers.severity > "No effect") & (papers.method != "bootstrap")
    return harmed & (papers.severity <= noise)


groups = ratings.groupby(["paper", "method", "imputation"], sort=False)
papers = pd.DataFrame(summarise(exhibits, releases) for _, exhibits in groups)
papers = papers.astype(dict.fromkeys(papers.filter(like="severity"), SEVERITY))
papers.insert(papers.shape[1] - 1, "no_worse_than_resampling", like_resampling(papers))
chapter.results.save("papers", papers)

# %% [markdown]
# ## Question 1: how does CART fare?
#
# Table 5 counts the papers with each rating.
# Its rows for PRAM and suppression are in {doc}`/notebooks/beyond/comparators`, and their risk is in {doc}`/notebooks/beyond/frontier`.

# %%
table5 = published("taub-table5").pivot(index="method", columns="severity", values="papers")
table5 = table5.loc[["CART m=1", "CART m=10"], RATINGS]
table5.index = pd.MultiIndex.from_product([["CART"], ["single", "pooled"]])
shown = tally[tally.index.isin([*compared, "independent"], level="method")]
both = pd.concat({here: shown.rename(index={"multiple": "pooled"}), "Published": table5})
page.table(
    both.astype("Int64").rename_axis(index=["Source", "Method", "Releases"], columns=None),
    "table5",
    "**Table 5.** Papers with each rating. {{ words.beside(data) }}",
    data=chapter.source.kind,
)

# %% [markdown]
# The next tables name the papers.
# An average that lies halfway between two ratings is rounded up, and marked.


# %%
def halfway(severity):
    return severity[severity != "Not rated"].cat.codes.mean() % 1 == 0.5


HEADINGS = {
    "paper_title": "Paper",
    "method": "Method",
    "severity": "Rating",
    "rounded": "Rounded up",
    "no_worse_than_resampling": "No worse than resampling",
    "worst_exhibit": "Worst exhibit",
    "worst_severity": "Its rating",
    "lost_headline": "Releases that lost or invented a headline",
    "releases": "Out of",
}
detail = papers.assign(rounded=[halfway(each) for _, each in groups.severity])
detail.loc[detail.worst_severity <= "No effect", ["worst_exhibit", "worst_severity"]] = None
detail = detail.loc[detail.imputation == "single", list(HEADINGS)].rename(columns=HEADINGS)
caption = "**What the averages hide**, for single releases of {{ lead | method }}."
page.table(detail[detail.Method == lead].drop(columns="Method"), "worst", caption, lead=lead)
if methods != [lead]:
    others = detail[detail.Method != lead].set_index(["Paper", "Method"])
    page.table(others, "worst-others", "**The same for the other methods.**", fold=True)

# %% [markdown]
# A release can also *invent* a finding, by showing clearly what the original does not.
# `bootstrap` shows how often noise alone does so.

# %%
tested = findings[findings.inventable]
invented = tested.groupby(["method", "imputation"], sort=False).invented.agg(["sum", "size"])
page.table(
    invented.set_axis(["Invented", "Out of"], axis=1)
    .rename(index={"multiple": "pooled"})
    .rename_axis(["Method", "Releases"]),
    "invented",
    "**Invented findings.** Each finding that the original does not support is tested once in "
    "each single release, and once in the releases pooled.",
)

# %% [markdown]
# Tables 2 to 4 give the scores behind the ratings: the ratio of estimates (ROE) and the overlap of confidence intervals (CIO).
# Both are 1 for a perfect copy.
# The published rows are as printed, including the few slips traced in {doc}`the audit </notebooks/audit>`.

# %%
names = {  # the printed tables are about cart-2020 alone
    key: paper
    for key in published("taub-table2").study
    for paper in ours.dropna(subset="published_severity").paper.unique()
    if paper.replace("_", "").startswith(key)
}


def as_printed(table):
    """A printed table's rows for the papers rated here, under our names for them."""
    rows = published(f"taub-table{table}").rename(columns={"item": "exhibit", "cio": "cio_raab"})
    return rows.assign(paper=rows.study.map(names)).dropna(subset="paper")


def interleave(rows, printed, keys):
    """Each printed row under the row that redoes it."""
    both = rows.assign(source=here)
    if len(printed):
        both = pd.concat([both, printed.assign(source="Published")])
    both = both.iloc[np.argsort(both.groupby(keys, sort=False).ngroup(), kind="stable")]
    return both.assign(paper=both.paper.map(titles))


# %%
for table, what, rows, keys in [
    (2, "paper's rating and mean scores", ours, ["paper"]),
    (3, "table and figure", ours[ours.kind.isin(TABLES)], ["paper", "exhibit"]),
    (4, "regression", ours[~ours.kind.isin(TABLES)], ["paper", "exhibit"]),
]:
    stubs = ["severity", "roe", "cio_raab", "cio_reiter"]
    printed = pd.wide_to_long(as_printed(table), stubs, keys, "imputation", "_", "[sm]i")
    printed = printed.rename(index={"si": "single", "mi": "multiple"}).reset_index()
    if len(rows):
        page.table(
            scorecard(interleave(rows, printed, keys), [*keys, "source"]),
            f"table{table}",
            "**Table {{ table }}.** Each {{ what }}, under {{ lead | method }}. "
            "{% if table == 2 %}CIO uses Raab's variance unless it says Reiter's. {{ words.beside(data) }}{% endif %}",
            fold=table != 2,
            table=table,
            what=what,
            lead=lead,
            data=chapter.source.kind,
        )

# %% [markdown]
# ## Question 2: do the scores agree with the ratings?
#
# The 2020 paper tests this by an analysis of variance of each score across the ratings.
# Its degrees of freedom show that it used the tables and left out the regressions, so we do too.


# %%
def anova(rows, score):
    """Undefined unless the ratings differ, and the scores vary within a rating."""
    rows = rows[rows.severity != "Not rated"].dropna(subset=score)
    samples = [each for _, each in rows.groupby("severity", observed=True)[score]]
    if len(samples) < 2 or all(each.nunique() == 1 for each in samples):
        return {"df": None, "F": np.nan, "p": np.nan}
    f, p = f_oneway(*samples)
    return {"df": f"{len(samples) - 1}, {len(rows) - len(samples)}", "F": f, "p": p}


SCORES = {
    ("single", "roe"): "Single ROE",
    ("single", "cio_raab"): "Single CIO",
    ("multiple", "roe"): "Pooled ROE",
    ("multiple", "cio_reiter"): "Pooled CIO, Reiter",
    ("multiple", "cio_raab"): "Pooled CIO",
}
tables = ours[ours.kind.isin(TABLES)]
anovas = [anova(tables[tables.imputation == imputation], score) for imputation, score in SCORES]
anovas = pd.DataFrame(anovas, SCORES.values())

table6 = published("taub-table6").set_axis(anovas.index)
table6["df"] = table6.df1.astype(str) + ", " + table6.df2.astype(str)
page.table(
    pd.concat({here: anovas, "Published": table6[["df", "F", "p"]]}, axis=1),
    "table6",
    "**Table 6.** Analysis of variance of each score by rating. "
    "{% if tests %}It is significant at 5% in {{ significant or 'none' }} of {{ tests | count('test') }}."
    "{% else %}The ratings vary too little for one here.{% endif %}",
    tests=anovas.p.count(),
    significant=(anovas.p < 0.05).sum(),
)

# %% [markdown]
# That test ignores the order of the ratings, and treats a paper's exhibits as independent although they share people and variables.
# So we also ask a plainer question.
# Take two tables with different ratings: how often has the milder one the higher score?
# Chance would give one half.
# The interval is a jackknife that leaves out one paper at a time.


# %%
def beat_chance(results):
    """The names of the concordances whose whole interval is above one half."""
    return [name for name, result in results.items() if result.low > 0.5]


scores = {"ROE": "roe", "CIO": "cio_raab"}
agreement = {
    name: concordance(single[single.kind.isin(TABLES)], score, cluster="paper", within="method")
    for name, score in scores.items()
}
agreeing = beat_chance(agreement)

# %% tags=["hide-input"]
KINDS = {True: "Table or figure", False: "Regression"}
figure, axes = plt.subplots(1, 2, figsize=(plots.style.WIDTH, 2.5), sharey=True)
for axis, (label, score) in zip(axes, scores.items(), strict=True):
    for shift, marker, tabular in (-0.1, "o", True), (0.1, "s", False):
        rows = single[(single.kind.isin(TABLES) == tabular) & (single.severity != "Not rated")]
        y = rows.severity.cat.codes + shift
        axis.plot(rows[score], y, marker, alpha=0.7, label=KINDS[tabular], clip_on=False)
    axis.set(xlim=(0, 1), ylim=(3.5, 0.5), xlabel=f"{label} (1 is a perfect copy)")
    axis.set_yticks([1, 2, 3], RATINGS)
    axis.grid(axis="y")
page.figure(
    plots.style.with_legend(figure),
    "scores",
    "**Each exhibit's score against its rating**, for single releases of {{ lead | method }}. "
    "If a score could replace the rating, the rows would not overlap.",
    "Two strip plots, of ROE and of CIO, with a row of marks for each rating.",
    lead=lead,
)
say(
    "ROE picks the milder table in {{ words.concordance(ROE) }}, and CIO in {{ words.concordance(CIO) }}.",
    **agreement,
)

# %% [markdown]
# With so few papers, a test that finds nothing is weak evidence that there is nothing.
# {doc}`/notebooks/beyond/comparators` asks again with more methods, and for regressions too.

# %% [markdown]
# ## Question 3: do several releases do better than one?
#
# Pooling averages away the noise of drawing a release, but not the bias of the synthesiser, which every release shares.
# It also narrows Raab's interval, so a biased estimate can overlap the original *less* when pooled.
# We pair each exhibit's two ratings, and correlate the scores as the 2020 paper does.


# %%
def pooling(ratings):
    """How the exhibits' ratings change when the releases are pooled."""
    rows = ratings[ratings.severity != "Not rated"].set_index(["paper", "exhibit"])
    single, pooled = (rows.severity[rows.imputation == name] for name in ("single", "multiple"))
    single, pooled = single.align(pooled, join="inner")
    better, worse = (pooled < single).sum(), (pooled > single).sum()
    return {
        "pairs": len(single),
        "better": better,
        "worse": worse,
        "helps": better > worse,
        "severe": (single == "Severe").sum(),
        "stuck": (pooled[single == "Severe"] == "Severe").sum(),
    }


pooled = pooling(ours)
paired = ours.set_index(["paper", "exhibit", "imputation"])[["roe", "cio_raab", "cio_reiter"]]
paired = paired.unstack().swaplevel(axis=1).reindex(columns=list(SCORES))
paired = paired.set_axis(SCORES.values(), axis=1).astype(float)
correlations = paired.corr(min_periods=3)

# %%
headings = {f"{score}_{imputation[0]}i": name for (imputation, score), name in SCORES.items()}
table7 = published("taub-table7").replace(headings).set_index(["x", "y"]).r
table7 = pd.DataFrame({here: [correlations.at[pair] for pair in table7.index], "Published": table7})
page.table(
    table7.rename_axis(["Score", "Against"]),
    "table7",
    "**Table 7.** Pearson's correlation between scores, over the exhibits that have both. "
    "The last row is from the text of the paper's section 4.2.",
)

# %% [markdown]
# An analyst given one release is also at the mercy of the draw.
# Tables 8 and 9 score each release.

# %%
draws = releases[releases.method == lead]
varies = draws.groupby(["paper", "exhibit"]).severity.nunique() > 1
if draws.release.max() > 1:
    say(
        "The rating differs between releases for {{ varies.sum() }} of {{ varies | length | count('exhibit') }}.",
        varies=varies,
    )

# %%
each = pd.concat([draws.assign(draw=draws.release.astype(str)), single.assign(draw="avg")])
for table, label in {8: "CIO", 9: "ROE"}.items():
    rows = interleave(each.dropna(subset=scores[label]), as_printed(table), ["paper", "exhibit"])
    wide = rows.pivot_table(scores[label], ["paper", "exhibit", "source"], "draw", sort=False)
    wide = wide[sorted(wide, key=lambda draw: (draw == "avg", len(draw), draw))]
    wide = wide.rename(columns={"avg": "Mean"}).rename_axis(index=str.capitalize, columns=None)
    caption = "**Table {{ n }}.** {{ label }} of each single release of {{ lead | method }}."
    page.table(wide, f"table{table}", caption, fold=True, n=table, label=label, lead=lead)

# %% [markdown]
# ## Which analyses survive?
#
# Section 4.4 of the 2020 paper suggests, from two cases, that an analysis survives if it is about large groups.
# We test that on every exhibit, with two sizes: the subset that it analyses, and the smallest group that it reports on.
# Survival is the share of its counted findings that hold in a single release.

# %%
counted = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
counted = counted.assign(held=100 * (counted.fate == "holds"))
held = counted.groupby(["paper", "exhibit", "method"], as_index=False).held.mean()
survival = ratings[(ratings.imputation == "single") & ratings.method.isin(compared)].merge(held)
survival = survival.fillna({"size": 0, "smallest_group": 0})  # a size under ten is withheld

by_size = {
    name: concordance(survival[survival.method == lead], size, "paper", "method")
    for name, size in {"the subset": "size", "the smallest group": "smallest_group"}.items()
}
protects = beat_chance(by_size)
with_size = single[["size", "cio_raab"]].corr("spearman", min_periods=3).iloc[0, 1]

# %% tags=["hide-input"]
bands = {}
for label, size, a, b in (
    ("subset", "size", 10_000, 100_000),
    ("smallest group", "smallest_group", 100, 1000),
):
    labels = [f"Under\n{a:,}", f"{a:,} to\n{b - 1:,}", f"{b:,}\nor more"]
    bands[f"Records in the {label}"] = pd.cut(survival[size], [0, a, b, np.inf], False, labels)
kinds = pd.CategoricalDtype(["Table or\nfigure", "Regression\n"])
bands["Kind of analysis"] = pd.Series(
    np.where(survival.kind.isin(TABLES), *kinds.categories), dtype=kinds
)

look = {
    "palette": dict.fromkeys(compared, plots.style.PURPLE) | plots.style.SERIES,
    "hue_order": compared,
}
look |= {
    "markers": list(plots.style.MARKERS[1:]),
    "linestyle": "none",
    "linewidth": 1,
    "markersize": 5,
}
look |= {"errorbar": ("pi", 100), "dodge": 0.18 * (len(compared) - 1)}
size = plots.style.WIDTH, 3.4
figure, axes = plt.subplots(1, 3, figsize=size, sharey=True, width_ratios=[3, 3, 2.2])
for axis, (label, band) in zip(axes, bands.items(), strict=True):
    sns.pointplot(survival, x=band, y="held", hue="method", ax=axis, **look)
    exhibits = band[survival.method == lead].value_counts(sort=False)
    axis.set_xticks(
        range(len(exhibits)), [f"{name}\n({n})" for name, n in exhibits.items()], size=8.5
    )
    axis.set(xlabel=label, ylabel="Findings that hold (%)", ylim=(-4, 104))
    axis.grid(axis="y")
page.figure(
    plots.style.with_legend(figure),
    "survival",
    "**Which analyses survive.** Marks are means over exhibits, and lines run from the worst "
    "exhibit to the best. The number of rated exhibits is in brackets.",
    "The share of findings that hold under each method, by subset size, smallest group and kind.",
)

# %% tags=["narrative"]
say(
    """
Of two exhibits with different ratings under {{ lead | method }}, the milder has the larger subset in {{ words.concordance(by_size["the subset"]) }}, and the larger smallest group in {{ words.concordance(by_size["the smallest group"]) }}.
So these exhibits {% if protects %}support the suggestion for the size of {{ protects | listing }}{% else %}do not show that size protects an analysis{% endif %}.
The comparison is tilted against the suggestion: only strong findings count in a small group, while a large subset lets slight and fragile ones count too.

{% if with_size is known %}
The rank correlation between CIO and subset size is {{ with_size }}; {doc}`the methods page </notebooks/methods>` shows why CIO can fall as the data grow.
{% endif %}
""",
    lead=lead,
    by_size=by_size,
    protects=protects,
    with_size=with_size,
)

# %% [markdown]
# ## How much do the thresholds matter?
#
# The rule's thresholds were fixed before any release was seen, but they are a choice.
# Every finding's retention is saved, so we can rate the papers again under other ones.

# %%
relevant = findings[findings.method.isin(compared) & (findings.imputation == "single")]
tallies = {"As rated above": singly[singly.index.isin(compared)]}
for lost, low, high in other_thresholds:
    again = rate_findings(relevant, Thresholds(lost, low, high))
    name = f"Lost below {lost:g}; holds from {low:g} to {high:g}"
    tallies[name] = severity_tally(again, "paper").droplevel("imputation")
tallies = pd.concat(tallies, names=["thresholds"])[RATINGS]
chapter.results.save("thresholds", tallies.reset_index())

severe = tallies.Severe.unstack("method")[compared]
pair = {"cart-rates", "cart-2020"} <= set(compared)
fewer = (severe["cart-rates"] < severe["cart-2020"]).sum() if pair else None

# %% tags=["hide-input"]
size = plots.style.WIDTH, 1.3 + 0.3 * len(severe)
figure, axes = plt.subplots(1, len(compared), figsize=size, sharey=True, squeeze=False)
for axis, method in zip(axes[0], compared, strict=True):
    plots.stacked_bars(axis, tallies.xs(method, level="method"))
    axis.set(title=method, xlabel="Papers", xticks=[], xlim=(0, len(titles)), frame_on=False)
page.figure(
    plots.style.with_legend(figure),
    "thresholds",
    "**The tally under other thresholds**, for single releases. Each bar runs from No effect on the left to Severe on the right. "
    "{% if hidden %}A hidden finding keeps its fate, since its retention is not saved.{% endif %}",
    "Stacked bars of the number of papers with each rating, for each method and set of thresholds.",
    hidden=relevant.hidden.any(),
)

# %% tags=["narrative"]
say(
    """
Over these thresholds, the number of Severe papers is {% filter listing %}
{% for name, n in severe.items() %}
{% if n.nunique() == 1 %}always{% else %}{{ n.min() }} to{% endif %} {{ n.max() }} under {{ name | method }}
{% endfor %}
{% endfilter %}.
{% if fewer is known %}`cart-rates` has fewer than `cart-2020` under {{ fewer }} of the {{ severe | length }} sets.{% endif %}
""",
    severe=severe,
    fewer=fewer,
)
chapter.verdict(
    """
{% for name in compared if name == lead or name != "bootstrap" %}
{% set n = singly.Severe[name] %}
{% if loop.first %}**{% endif %}Under {{ words.gloss(name) }}, {{ n or "none" }} of the {{ titles | length | count("paper") }} {{ "are" if n > 1 else "is" }} rated Severe.{% if loop.first %}**{% endif %}
{% endfor %}

1. *How does {{ "CART" if lead.startswith("cart") else lead | method }} fare?*
   Single releases give {{ words.tally(singly.loc[lead]) }}.
{% if "bootstrap" in compared[1:] %}
   Resampling alone gives {{ words.tally(singly.loc["bootstrap"]) }}.
{% endif %}
2. *Do the numerical scores agree with the ratings?*
{% if agreement.ROE.pairs or agreement.CIO.pairs %}
   {{ "In part" if agreeing else "Not proven" }}. Of two tables with different ratings, the milder has {% filter listing %}
{% for name, it in agreement.items() if it.pairs %}
the higher {{ name }} {{ it.share | number(".0%") }} of the time
{% endfor %}
{% endfilter %}.
   Allowing for how few the papers are, that {% if agreeing %}beats chance for {{ agreeing | listing }}{% else %}cannot be shown to beat chance{% endif %}.
{% else %}
   The ratings vary too little to say.
{% endif %}
3. *Do several releases do better than one?*
{% if pairs %}
   {{ "Somewhat" if helps else "No" }}. Of {{ pairs | count("rated exhibit") }}, pooling improves {{ better or "none" }} and worsens {{ worse or "none" }}.
{% if better and severe %}
   It leaves {{ stuck or "none" }} of the {{ severe }} rated Severe as Severe.
{% endif %}
   Mean ROE is {{ means["Single ROE"] }} singly and {{ means["Pooled ROE"] }} pooled; mean CIO is {{ means["Single CIO"] }} and {{ means["Pooled CIO"] }}.
{% else %}
   This build has no pooled rating to compare.
{% endif %}

On the real SAR, the 2020 paper's ratings of single releases were {{ words.tally(table5.iloc[0]) }}.
{{ words.beside(data) }}
""",
    lead=lead,
    compared=compared,
    singly=singly,
    titles=titles,
    agreement=agreement,
    agreeing=agreeing,
    means=paired.mean(),
    table5=table5,
    data=chapter.source.kind,
    **pooled,
)

# %% [markdown]
# ## Limits
#
# - The analyses follow public R scripts of unconfirmed authorship, and we have not seen the original papers. The findings are model-labelled or chosen by a rule, and others could give other ratings.
# - The papers are not a random sample of census research. Many of their exhibits are about ethnic minorities, which is a hard case for a synthesiser.
# - All the exhibits share one original and one set of releases. The intervals allow for the choice of papers, not for another census or another seed.
# - `cart-rates` is raked to the original's associations between pairs of variables, so a finding about two variables is an easy test for it.
# - A rating says nothing about disclosure risk: `bootstrap` publishes real records.
