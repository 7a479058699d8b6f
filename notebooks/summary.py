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

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
other_thresholds = [  # each is lost below, holds from, holds to
    [0.0, 0.5, 2.0],
    [0.25, 0.5, 2.0],
    [0.25, 0.75, 1.33],
    [0.5, 0.75, 1.33],
    [0.5, 0.9, 1.1],
]

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import fdtrc

from replication.chapters import Chapter, count, listing, number, say, text
from replication.narration import style
from replication.narration.exhibits import scorecard
from replication.narration.grid import (
    LAYERS,
    rating_tally,
    severity_grid,
    tallies_in_words,
    tally_in_words,
)
from replication.narration.severity import GLOSSES, method_name, rounded_up
from replication.rating.concordance import concordance
from replication.rating.severity import (
    FATES,
    HOLDS,
    RATINGS,
    SEVERE,
    Thresholds,
    average,
    rerate,
    worst,
)
from replication.reading.published import published

chapter = Chapter("summary", data, study, synthetic, seed, quick, build)
ratings, releases, findings = map(chapter.read, ["ratings", "releases", "findings"])

rated_methods = list(ratings.method.unique())
lead = "cart-2020" if "cart-2020" in rated_methods else rated_methods[0]
compared = [
    method
    for method in dict.fromkeys([lead, "outside", "cart-rates", "bootstrap"])
    if method in rated_methods
]
ours = ratings[ratings.method == lead]
single = ours[ours.imputation == "single"]
titles = ratings.groupby("paper", sort=False).paper_title.first()

HERE = "Simulated" if chapter.simulated else "Here"
PRINTED = "Published"
BESIDE = (
    "The published ratings are their authors' judgement, and ours come from a rule."
    if chapter.source.kind == "sar"
    else "The published figures are from the real SAR and ours are "
    + ("simulated" if chapter.simulated else "from a file not verified as the SAR")
    + ", so agreement would confirm nothing."
)

# A paper's key in the printed tables. Those tables are about cart-2020 alone.
printed_papers = {
    key: paper
    for key in published("taub-table2").study
    for paper in ours.dropna(subset="published_severity").paper.unique()
    if paper.replace("_", "").startswith(key)
}


def as_printed(name):
    """A printed table's rows for the papers rated here, under our names for them."""
    rows = published(name).rename(columns={"item": "exhibit"})
    rows["paper"] = rows.study.map(printed_papers)
    return rows.dropna(subset="paper").assign(source=PRINTED)


def beside(rows, name, keys):
    """Our scorecard, with each printed row under the row that redoes it."""
    printed = pd.wide_to_long(
        as_printed(name),
        ["severity", "roe", "cio_raab", "cio_reiter"],
        keys,
        "imputation",
        "_",
        "[sm]i",
    ).reset_index()
    printed["imputation"] = printed.imputation.map({"si": "single", "mi": "multiple"})
    both = pd.concat([rows.assign(source=HERE), printed][: 1 + bool(len(printed))])
    both = both.iloc[np.argsort(both.groupby(keys, sort=False).ngroup(), kind="stable")]
    return scorecard(both.assign(paper=both.paper.map(titles)), [*keys, "source"])


# %% [markdown]
# ## Every paper under every method
#
# An exhibit is *Severe* if a headline finding is lost, *No effect* if every finding holds, and otherwise *Moderate*.
# A paper's rating is the average over its exhibits.

# %% tags=["hide-input"]
chapter.figure(
    severity_grid(ratings),
    "severity-grid",
    "**How badly each paper's conclusions suffer.** “Single” rates each release and averages; "
    "“pooled” combines the releases first. A method that gives one file has one rating. "
    + BESIDE
    * bool(printed_papers),
    "A grid of ratings, with a row for each paper and a column for each method. "
    + tallies_in_words(ratings, "paper"),
)

# %% tags=["narrative"]
unrated = single[single.counted == 0]
stated = findings[findings.method == lead].drop_duplicates(["paper", "exhibit", "finding"])
say(
    "A finding counts only if the original supports it at the 95% level. "
    f"Here {stated.fate.isin(FATES).sum()} of {count(len(stated), 'finding')} do, and "
    f"**{len(single) - len(unrated)} of the {count(len(single), 'exhibit')} have a counted finding**. "
    + (
        "Left out of the average ratings, as Not rated: "
        + listing(f"{text(e.exhibit)} of {text(e.paper_title)}" for e in unrated.itertuples())
        + "."
    )
    * bool(len(unrated))
)
headlined = stated[stated.fate.isin(FATES) & (stated.role == "headline")]
if capped := len(single) - len(unrated) - headlined.groupby(["paper", "exhibit"]).ngroups:
    say(f"In {count(capped, 'rated exhibit')} no headline counts, which rules out Severe.")

# %% [markdown]
# An average can hide a loss, so we keep beside it the worst exhibit and the number of releases in which any headline was lost.


# %%
def summarise(exhibits):
    """One paper, under one method and one kind of imputation."""
    lowest = exhibits[exhibits.severity == worst(exhibits.severity)]
    return {
        "severity": average(exhibits.severity),
        "worst_exhibit": lowest.nlargest(1, "lost_headline").exhibit.item(),
        "worst_severity": worst(exhibits.severity),
        "releases": exhibits.releases.max(),
        **exhibits[["roe", "cio_raab", "cio_reiter"]].mean(),
    }


keys = ["paper", "paper_title", "method", "imputation"]
papers = pd.DataFrame(
    dict(zip(keys, key, strict=True)) | summarise(exhibits)
    for key, exhibits in ratings.groupby(keys, sort=False)
)
spoilt = releases[releases.severity == SEVERE]
spoilt = spoilt.groupby(["paper", "method"]).release.nunique()
pairs = zip(papers.paper, papers.method, strict=True)
papers["lost_headline"] = [spoilt.get(pair, 0) for pair in pairs]

# %% [markdown]
# Weak findings can fail through sampling noise alone.
# Where a method does harm but `bootstrap` does as much, we say that it is *no worse than resampling*.

# %%
RANK = {rating: place for place, rating in enumerate(RATINGS)}
papers["harm"] = papers.severity.map(RANK)
resampled = papers.harm.where(papers.method == "bootstrap")
noise = resampled.groupby([papers.paper, papers.imputation]).transform("max")
papers["no_worse_than_resampling"] = papers.harm.between(1, noise) & resampled.isna()

# %% tags=["hide-input"]
judged = ratings.dropna(subset="published_severity").groupby(keys).published_severity
papers["published_severity"] = [
    average(judged.get_group(key)) if key in judged.groups else None
    for key in papers[keys].itertuples(index=False, name=None)
]
chapter.save("papers", papers.drop(columns="harm"))

# %% [markdown]
# ## Question 1: how does CART fare?
#
# Table 5 counts the papers with each rating.
# Its rows for PRAM and suppression are in {doc}`/notebooks/beyond/comparators`, with their risk beside them.

# %% tags=["hide-input"]
tally = rating_tally(ratings, "paper")
table5 = published("taub-table5").pivot(index="method", columns="severity", values="papers")
table5 = table5.loc[["CART m=1", "CART m=10"], list(RATINGS)]
table5.index = pd.MultiIndex.from_product([["CART"], LAYERS.values()])
shown = tally[tally.index.isin([*compared, "independent"], level="method")]
chapter.table(
    pd.concat({HERE: shown.rename(index=LAYERS, level=1), PRINTED: table5})
    .astype("Int64")
    .rename_axis(index=["Source", "Method", "Releases"], columns=None),
    "table5",
    f"**Table 5.** Papers with each rating. {BESIDE}",
)

# %% tags=["narrative"]
singly = papers[papers.imputation == "single"].set_index("paper")


def severe_papers(method):
    rows = singly[(singly.method == method) & (singly.severity == SEVERE)]
    words = f"Under {method_name(method)}{GLOSSES.get(method, '')}, {len(rows) or 'none'} of the {count(len(titles), 'paper')} "
    return words + f"{'are' if len(rows) > 1 else 'is'} rated Severe", rows


lines = []
for method in (method for method in compared if method != "bootstrap"):
    words, rows = severe_papers(method)
    mine = singly[singly.method == method]
    words += " from single releases" + f": {listing(map(text, rows.paper_title))}" * bool(len(rows))
    exhibits = ratings[(ratings.method == method) & (ratings.imputation == "single")]
    tied = [p for p in rows.index if rounded_up(exhibits.severity[exhibits.paper == p])]
    if tied:
        words += f". The average lies halfway between Moderate and Severe, and is rounded up, for {listing(map(text, titles[tied]))}"
    if concealed := ((mine.severity != SEVERE) & (mine.worst_severity == SEVERE)).sum():
        words += f". A milder average hides a Severe exhibit in {count(concealed, 'paper')}"
    if len(excused := mine[mine.no_worse_than_resampling]):
        words += f". The rating is no worse than resampling for {listing(map(text, excused.paper_title))}"
    lines.append(f"- {words}.")
say("\n".join(lines))

hidden_losses = pd.DataFrame(
    {
        "Method": singly.method,
        "Paper": singly.paper_title,
        "Rating": singly.severity
        + singly.no_worse_than_resampling.map({True: ": no worse than resampling", False: ""}),
        "Worst exhibit": singly.worst_exhibit.where(singly.worst_severity.isin(RATINGS[1:])),
        "Its rating": singly.worst_severity.where(singly.worst_severity.isin(RATINGS[1:])),
        "Releases that lost a headline": singly.lost_headline.astype(str)
        + " of "
        + singly.releases.astype(str),
    }
).reset_index(drop=True)
of_lead = hidden_losses.Method == lead
chapter.table(
    hidden_losses[of_lead].drop(columns="Method"),
    "worst",
    f"**What the averages hide**, for single releases of {method_name(lead)}.",
)
if not of_lead.all():
    chapter.table(
        hidden_losses[~of_lead].set_index(["Paper", "Method"]),
        "worst-others",
        "**The same for the other methods.**",
        fold=True,
    )

# %% [markdown]
# Tables 2 to 4 give the scores behind the ratings: the ratio of estimates (ROE) and the overlap of confidence intervals (CIO).
# Both are 1 for a perfect copy.
# The published rows are as printed, including the few slips traced in {doc}`the audit </notebooks/audit>`.

# %% tags=["hide-input"]
TABLES = ["percentages", "counts", "index"]
about = f"under {method_name(lead)}. CIO uses Raab's variance unless it says Reiter's."
about += f" {BESIDE}" * bool(printed_papers)
chapter.table(
    beside(ours, "taub-table2", ["paper"]),
    "table2",
    f"**Table 2.** Each paper's rating and mean scores {about}",
    fold=False,
)
for table, what, rows in [
    (3, "table and figure", ours[ours.kind.isin(TABLES)]),
    (4, "regression", ours[~ours.kind.isin(TABLES)]),
]:
    if len(rows):
        scores = beside(rows, f"taub-table{table}", ["paper", "exhibit"])
        caption = f"**Table {table}.** Each {what}, under {method_name(lead)}."
        chapter.table(scores, f"table{table}", caption, fold=True)

# %% [markdown]
# ## Question 2: do the scores agree with the ratings?
#
# The 2020 paper tests this by an analysis of variance of each score across the ratings.
# Its degrees of freedom show that it used the tables and left out the regressions, so we do too.


# %%
def anova(imputation, score):
    rows = ours[(ours.imputation == imputation) & ours.kind.isin(TABLES)]
    rows = rows[rows.severity.isin(RATINGS)].dropna(subset=score)
    fitted = rows.groupby("severity")[score].transform("mean")
    df1, df2 = rows.severity.nunique() - 1, len(rows) - rows.severity.nunique()
    between = ((fitted - fitted.mean()) ** 2).sum()
    within = ((rows[score] - fitted) ** 2).sum()
    if df1 < 1 or within == 0:
        return {"df": None, "F": np.nan, "p": np.nan}
    f = (between / df1) / (within / df2)
    return {"df": f"{df1}, {df2}", "F": f, "p": fdtrc(df1, df2, f)}


SCORES = {
    ("single", "roe"): "Single ROE",
    ("single", "cio_raab"): "Single CIO",
    ("multiple", "roe"): "Pooled ROE",
    ("multiple", "cio_reiter"): "Pooled CIO, Reiter",
    ("multiple", "cio_raab"): "Pooled CIO",
}
anovas = pd.DataFrame([anova(*score) for score in SCORES], SCORES.values())

# %% [markdown]
# That test ignores the order of the ratings, and treats a paper's exhibits as independent although they share people and variables.
# So we also ask a plainer question.
# Take two tables with different ratings: how often has the milder one the higher score?
# Chance would give one half.
# The interval is a jackknife that leaves out one paper at a time.

# %%
tables = single[single.kind.isin(TABLES)]
by_roe = concordance(tables, "roe", cluster="paper", within="method")
by_cio = concordance(tables, "cio_raab", cluster="paper", within="method")

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.5), sharey=True)
for axis, (score, label) in zip(axes, {"roe": "ROE", "cio_raab": "CIO"}.items(), strict=True):
    for shift, marker, name, rows in [
        (-0.1, "o", "Table or figure", tables),
        (0.1, "s", "Regression", single[~single.kind.isin(TABLES)]),
    ]:
        y = rows.severity.map(RANK) + shift
        axis.plot(rows[score], y, marker, alpha=0.7, label=name, clip_on=False)
    axis.set(xlim=(0, 1), ylim=(2.5, -0.5), xlabel=f"{label} (1 is a perfect copy)")
    axis.set_yticks(range(3), RATINGS)
    axis.grid(axis="y")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
chapter.figure(
    figure,
    "scores",
    f"**Each exhibit's score against its rating**, for single releases of {method_name(lead)}. "
    "If a score could replace the rating, the rows would not overlap.",
    "Two strip plots, of ROE and of CIO, with a row of marks for each rating. "
    f"ROE picks the milder table in {by_roe}, and CIO in {by_cio}.",
)
table6 = published("taub-table6").set_axis(anovas.index)
table6["df"] = table6.df1.astype(str) + ", " + table6.df2.astype(str)
chapter.table(
    pd.concat({HERE: anovas, PRINTED: table6[["df", "F", "p"]]}, axis=1),
    "table6",
    "**Table 6.** Analysis of variance of each score by rating.",
)

# %% tags=["narrative"]
tested = anovas.p.dropna()
say(
    (
        f"Of {count(len(tested), 'analysis', 'analyses')} of variance, {(tested < 0.05).sum() or 'none'} "
        f"{'are' if (tested < 0.05).sum() > 1 else 'is'} significant at 5%."
        if len(tested)
        else "The ratings vary too little for an analysis of variance."
    )
    + f" ROE picks the milder table in {by_roe}, and CIO in {by_cio}. "
    "With so few papers, a test that finds nothing is weak evidence that there is nothing. "
    "{doc}`/notebooks/beyond/comparators` asks again with more methods, and for regressions too."
)

# %% [markdown]
# ## Question 3: do several releases do better than one?
#
# Pooling averages away the noise of drawing a release, but not the bias of the synthesiser, which every release shares.
# It also narrows Raab's interval, so a biased estimate can overlap the original *less* when pooled.
# We pair each exhibit's two ratings, and correlate the scores as the 2020 paper does.

# %%
paired = ours.assign(harm=ours.severity.map(RANK)).pivot(
    index=["paper", "exhibit"],
    columns="imputation",
    values=["harm", "roe", "cio_raab", "cio_reiter"],
)
paired = paired.swaplevel(axis=1).astype(float)
paired = paired.reindex(columns=[*SCORES, ("single", "harm"), ("multiple", "harm")])
change = (paired["multiple", "harm"] - paired["single", "harm"]).dropna()
correlations = paired.corr(min_periods=3)

# %% tags=["narrative"]
better, worse, means = (change < 0).sum(), (change > 0).sum(), paired.mean()
if len(change):
    effect = (
        "Pooling changes no exhibit's rating"
        if not (better or worse)
        else f"Of {count(len(change), 'rated exhibit')}, pooling improves {better or 'none'} and "
        f"worsens {worse or 'none'}"
    )
    pooling = (
        f"{'Somewhat' if better > worse else 'No'}. {effect}. Mean ROE is "
        f"{number(means['single', 'roe'])} singly and {number(means['multiple', 'roe'])} pooled; "
        f"mean CIO is {number(means['single', 'cio_raab'])} and "
        f"{number(means['multiple', 'cio_raab'])}."
    )
    stuck = (paired["single", "harm"] == 2) & (paired["multiple", "harm"] == 2)
    say(
        pooling.partition(" ")[2]
        + (
            f" Of the {count((paired['single', 'harm'] == 2).sum(), 'exhibit')} rated Severe "
            f"singly, {stuck.sum() or 'none'} {'are' if stuck.sum() > 1 else 'is'} still Severe when pooled."
        )
        * bool(better and (paired["single", "harm"] == 2).any())
    )
else:
    pooling = "This build has no pooled rating to compare."
    say(pooling)

column = {f"{score}_{imputation[0]}i": (imputation, score) for imputation, score in SCORES}
table7 = pd.DataFrame(
    {
        "Score": SCORES[column[row.x]],
        "Against": SCORES[column[row.y]],
        HERE: correlations.loc[column[row.x], column[row.y]],
        PRINTED: row.r,
    }
    for row in published("taub-table7").itertuples()
)
chapter.table(
    table7,
    "table7",
    "**Table 7.** Pearson's correlation between scores, over the exhibits that have both. "
    "The last row is from the text of the paper's section 4.2.",
)

draws = releases[releases.method == lead]
spread = draws.groupby(["paper", "exhibit"]).severity.nunique()[lambda n: n > 1]
if draws.release.max() > 1:
    say(
        "An analyst given one release is also at the mercy of the draw: the rating differs between "
        f"releases for {len(spread)} of {count(len(single), 'exhibit')}. "
        "Tables 8 and 9 score each release."
    )
for table, score, label in [(8, "cio_raab", "CIO"), (9, "roe", "ROE")]:
    printed = as_printed(f"taub-table{table}").rename(columns={"cio": "cio_raab"})
    mine = draws.dropna(subset=score).assign(source=HERE, draw=draws.release.astype(str))
    mean = single.dropna(subset=score).assign(source=HERE, draw="avg")
    rows = pd.concat([mine, mean, printed][: 2 + bool(len(printed))])
    rows = rows.iloc[
        np.argsort(rows.groupby(["paper", "exhibit"], sort=False).ngroup(), kind="stable")
    ]
    rows = rows.assign(paper=rows.paper.map(titles)).rename(columns=str.capitalize)
    wide = rows.pivot_table(score.capitalize(), ["Paper", "Exhibit", "Source"], "Draw", sort=False)
    wide = wide[sorted(wide, key=lambda draw: (draw == "avg", len(draw), draw))]
    chapter.table(
        wide.rename(columns={"avg": "Mean"}).rename_axis(columns=None),
        f"table{table}",
        f"**Table {table}.** {label} of each single release of {method_name(lead)}.",
        fold=True,
    )

# %% [markdown]
# ## Which analyses survive?
#
# Section 4.4 of the 2020 paper suggests, from two cases, that an analysis survives if it is about large groups.
# We test that on every exhibit, with two sizes: the subset that it analyses, and the smallest group that it reports on.
# Survival is the share of its counted findings that hold in a single release.

# %%
counted = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
counted = counted.assign(held=counted.fate == HOLDS)
held = counted.groupby(["paper", "exhibit", "method"], as_index=False).held.mean()
survival = ratings[ratings.imputation == "single"].merge(held)
sizes = ["size", "smallest_group"]
survival[sizes] = survival[sizes].fillna(0)  # a size is withheld if it is under ten

of_lead = survival[survival.method == lead]
by_size, by_group = (concordance(of_lead, size, "paper", "method") for size in sizes)

# %% tags=["hide-input"]
bands = {
    "Records in the subset": pd.cut(
        survival["size"],
        [0, 1e4, 1e5, np.inf],
        right=False,
        labels=["Under\n10,000", "10,000 to\n99,999", "100,000\nor more"],
    ),
    "Records in the smallest group": pd.cut(
        survival.smallest_group,
        [0, 100, 1000, np.inf],
        right=False,
        labels=["Under\n100", "100 to\n999", "1,000\nor more"],
    ),
    "Kind of analysis": survival.kind.isin(TABLES)
    .map({True: "Table or\nfigure", False: "Regression\n"})
    .astype(pd.CategoricalDtype(["Table or\nfigure", "Regression\n"])),
}
figure, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.4), sharey=True, width_ratios=[3, 3, 2.2])
for axis, (label, band) in zip(axes, bands.items(), strict=True):
    places = np.arange(len(band.cat.categories))
    for order, method in enumerate(compared):
        mine = survival.held[survival.method == method].groupby(band, observed=False)
        x = places + (order - (len(compared) - 1) / 2) * 0.18
        colour = style.SERIES.get(method, style.PURPLE)
        axis.vlines(x, 100 * mine.min(), 100 * mine.max(), colour, linewidth=1, alpha=0.5)
        axis.plot(x, 100 * mine.mean(), style.MARKERS[order + 1], color=colour, label=method, ms=6)
    exhibits = band[survival.method == lead].value_counts(sort=False)
    axis.set_xticks(places, [f"{name}\n({n})" for name, n in exhibits.items()], size=8.5)
    axis.set(xlabel=label, xlim=(-0.5, len(places) - 0.5), ylim=(-4, 104))
    axis.grid(axis="y")
axes[0].set_ylabel("Findings that hold (%)")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
chapter.figure(
    figure,
    "survival",
    "**Which analyses survive.** Marks are means over exhibits, and lines run from the worst "
    "exhibit to the best. The number of rated exhibits is in brackets.",
    "The share of findings that hold under each method, by subset size, smallest group and kind.",
)

# %% tags=["narrative"]
with_size = single[["size", "cio_raab"]].corr("spearman", min_periods=3).iloc[0, 1]
supported = [
    name
    for name, result in [("the subset", by_size), ("the smallest group", by_group)]
    if result.low > 0.5
]
say(
    f"Of two exhibits with different ratings under {method_name(lead)}, the milder has the larger subset "
    f"in {by_size}, and the larger smallest group in {by_group}. "
    + (
        f"So these exhibits support the suggestion for the size of {listing(supported)}. "
        if supported
        else "So these exhibits do not show that size protects an analysis. "
    )
    + "The comparison is tilted against the suggestion: only strong findings count in a small "
    "group, while a large subset lets slight and fragile ones count too. "
    + (
        f"\n\nThe rank correlation between CIO and subset size is {number(with_size)}; "
        "{doc}`the methods page </notebooks/methods>` shows why CIO can fall as the data grow."
    )
    * bool(pd.notna(with_size))
)

# %% [markdown]
# ## How much do the thresholds matter?
#
# The rule's thresholds were fixed before any release was seen, but they are a choice.
# Every finding's retention is saved, so we can rate the papers again under other ones.

# %%
relevant = findings[findings.method.isin(compared) & (findings.imputation == "single")]
tallies = {"As rated above": tally.xs("single", level="imputation")}
for lost, low, high in other_thresholds:
    again = rerate(relevant, Thresholds(lost, low, high))
    name = f"Lost below {lost:g}; holds from {low:g} to {high:g}"
    tallies[name] = rating_tally(again, "paper").droplevel("imputation")
tallies = pd.concat(tallies, names=["thresholds"])[list(RATINGS)]

# %% tags=["hide-input"]
names = tallies.index.unique("thresholds")
size = style.WIDTH, 1.3 + 0.3 * len(names)
figure, axes = plt.subplots(1, len(compared), figsize=size, sharey=True, squeeze=False)
for axis, method in zip(axes[0], compared, strict=True):
    counts, left = tallies.xs(method, level="method"), 0
    for rating in RATINGS:
        look = {"color": style.SEVERITY[rating], "edgecolor": "white", "label": rating}
        bars = axis.barh(counts.index, counts[rating], left=left, **look)
        axis.bar_label(bars, [n or "" for n in counts[rating]], label_type="center", size=8.5)
        left += counts[rating]
    axis.set(title=method, xlabel="Papers", xticks=[], xlim=(0, len(titles)), frame_on=False)
    axis.tick_params(length=0, labelsize=8.5)
axes[0, 0].invert_yaxis()
figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
chapter.figure(
    figure,
    "thresholds",
    "**The tally under other thresholds**, for single releases. Each bar runs from No effect on "
    "the left to Severe on the right."
    + " A hidden finding keeps its fate, since its retention is not saved."
    * bool(relevant.hidden.any()),
    "Stacked bars of the number of papers with each rating, for each method and set of thresholds.",
)
chapter.save("thresholds", tallies[tallies.index.isin(compared, level="method")].reset_index())

# %% tags=["narrative"]
severe = tallies[SEVERE].unstack("method")[compared]


def span(counts):
    low, high = counts.min(), counts.max()
    return f"always {low:.0f}" if low == high else f"{low:.0f} to {high:.0f}"


words = "Over these thresholds, the number of Severe papers is "
words += listing(f"{span(severe[method])} under {method_name(method)}" for method in compared) + "."
if lead == "cart-2020" and "cart-rates" in compared:
    fewer = (severe["cart-rates"] < severe[lead]).sum()
    words += f" `cart-rates` has fewer than `cart-2020` under {fewer} of the {len(severe)} sets."
say(words)

counts = tally.loc[lead, "single"]
first = f"Single releases give {tally_in_words(counts)}."
if "bootstrap" in compared[1:]:
    first += f" Resampling alone gives {tally_in_words(tally.loc['bootstrap', 'single'])}."
judgeable = {name: r for name, r in {"ROE": by_roe, "CIO": by_cio}.items() if r.pairs}
agreeing = [name for name, result in judgeable.items() if result.low > 0.5]
second = "The ratings vary too little to say."
if judgeable:
    second = (
        f"{'In part' if agreeing else 'Not proven'}. Of two tables with different ratings, the "
        "milder has "
        + listing(f"the higher {name} {r.share:.0%} of the time" for name, r in judgeable.items())
        + ". Allowing for how few the papers are, "
        + (
            f"that beats chance for {listing(agreeing)}."
            if agreeing
            else "that cannot be shown to beat chance."
        )
    )
others = [f"{severe_papers(method)[0]}." for method in compared[1:] if method != "bootstrap"]
chapter.verdict(
    f"""
**{severe_papers(lead)[0]}.**
{" ".join(others)}

1. *How does {"CART" if lead.startswith("cart") else method_name(lead)} fare?* {first}
2. *Do the numerical scores agree with the ratings?* {second}
3. *Do several releases do better than one?* {pooling}

On the real SAR, the 2020 paper's ratings of single releases were {tally_in_words(table5.loc["CART", "single"])}.
{BESIDE}
"""
)

# %% [markdown]
# ## Limits
#
# - The analyses follow public R scripts of unconfirmed authorship, and we have not seen the original papers. The findings are model-labelled or chosen by a rule, and others could give other ratings.
# - The papers are not a random sample of census research. Many of their exhibits are about ethnic minorities, which is a hard case for a synthesiser.
# - All the exhibits share one original and one set of releases. The intervals allow for the choice of papers, not for another census or another seed.
# - `cart-rates` is calibrated to the original's two-way tables, so a finding about two variables is an easy test for it.
# - A rating says nothing about disclosure risk: `bootstrap` publishes real records.
