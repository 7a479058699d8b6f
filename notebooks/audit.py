# ---
# jupyter:
#   replication:
#     on_request: true
#     shows: the papers' printed figures
# ---

# %% [markdown]
# # Do the papers' own numbers agree?
#
# Both papers print enough detail for their summary figures to be worked out again from their own tables, which is much to their credit.
# This chapter does that for {cite:t}`taub2020` and {cite:t}`elliot2023`.
# It uses no records, so it says the same whichever data made the book.
# Other chapters set our results beside the printed ones, so we need to know what each printed figure is.
# Numbered tables are the papers'; ours have letters.
# We keep the 2020 paper's word *multiple* for what other chapters call pooled.

# %%
from functools import partial
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

from replication import Chapter, mean_severity, plots, published, ratio_of_estimates, say

chapter = Chapter.open("audit", globals())
PUBLISHED = "Published figures, not computed from records"
table = partial(chapter.page.table, source=PUBLISHED)
figure = partial(chapter.page.figure, source=PUBLISHED)

table2, table3, table4 = (published(f"taub-table{n}") for n in (2, 3, 4))
exhibits = pd.concat([table3, table4]).set_index(["study", "item"])
papers = table2.set_index("study")
names = papers.label.str.replace("OLeary", "O'Leary")
text_2020 = published("taub-text-figures").set_index("name").value
text_2023 = published("elliot-text-figures").set_index("name").value
RATINGS = ["No effect", "Moderate", "Severe"]
SCORES = {
    "roe_si": "single ROE",
    "cio_raab_si": "single CIO",
    "roe_mi": "multiple ROE",
    "cio_reiter_mi": "multiple CIO (Reiter)",
    "cio_raab_mi": "multiple CIO (Raab)",
}

# %% [markdown]
# ## What counts as agreement
#
# A figure **reproduces** if our value rounds to the printed one.
# The authors worked with unrounded scores and we have three decimals, so a small gap may be nobody's error.
# A figure is **within rounding** if moving each input by up to half its last digit could close the gap.
# Otherwise it **differs**.
# Table E, at the end, counts the outcomes for each part of the papers.

# %%
HALF_DIGIT = 0.0005
checks = []


def outcome(printed, ours, digits=3, slack=0.0):
    """`slack` allows for rounded inputs."""
    if isinstance(printed, str):
        return "reproduces" if printed == ours else "differs"
    gap = abs(printed - ours) - 0.5 * 10**-digits - 1e-12
    return "reproduces" if gap <= 0 else "within rounding" if gap <= slack else "differs"


def slack_in(statistic, inputs):
    """The most that rounding the inputs could move a statistic, to first order."""
    centre = statistic(inputs)
    steps = HALF_DIGIT * np.eye(len(inputs))
    return sum(abs(statistic(inputs + step) - centre) for step in steps)


def check(part, item, printed, ours, digits=3, slack=0.0):
    """Record a printed figure beside ours."""
    found = outcome(printed, ours, digits, slack)
    if not isinstance(printed, str):
        printed, ours = f"{printed:,.{digits}f}", f"{ours:,.{digits + 1 if digits else 0}f}"
    checks.append((*part, item, printed, ours, found))


def checked():
    columns = ["Paper", "Part", "Item", "Printed", "Recomputed", "Outcome"]
    return pd.DataFrame(checks, columns=columns)


# %% [markdown]
# ## The 2020 paper
#
# ### From exhibits to papers
#
# Tables 3 and 4 score each exhibit, Table 2 each paper, and Table 5 counts the papers' ratings.
# We take a paper's score to be the plain mean of its exhibits' scores.
# The paper gives no rule for a paper's rating, so we try this book's: average the ratings as 0, 1 and 2, and round halves up.

# %%
TAUB = "Taub et al. (2020)"
means = exhibits.groupby("study")[list(SCORES)].mean()
for (paper, score), printed in papers[list(SCORES)].stack().dropna().items():
    item, ours = f"{names[paper]}, {SCORES[score]}", means[score][paper]
    check((TAUB, "Table 2, scores"), item, printed, ours, slack=HALF_DIGIT)

table5 = published("taub-table5").set_index(["method", "severity"]).papers
methods = {"severity_si": "CART m=1", "severity_mi": "CART m=10"}
for column, method in methods.items():
    for paper, ours in exhibits.groupby("study")[column].agg(mean_severity).items():
        item = f"{names[paper]}, {method}"
        check((TAUB, "Table 2, ratings"), item, papers[column][paper], ours)
    for rating in RATINGS:
        item, ours = f"{method}, {rating}", (papers[column] == rating).sum()
        check((TAUB, "Table 5"), item, table5[method, rating], ours, digits=0)

# %% [markdown]
# Where a paper's score is not the mean of its own rows, we try the mean with the rows of the paper printed just above it.
# We also count the ratings that rest on a tie.

# %%
astray = [
    (paper, above, score)
    for above, paper in pairwise(table3.study.unique())
    for score in SCORES
    if abs(papers[score][paper] - means[score][paper]) > 2 * HALF_DIGIT
]
widened = pd.DataFrame(
    {
        "Paper": names[paper],
        "Score": SCORES[score],
        "Printed": papers[score][paper],
        "Its own rows": means[score][paper],
        "The paper above": names[above],
        "With its rows": exhibits[score][[above, paper]].mean(),
    }
    for paper, above, score in astray
)
explained = (widened.Printed - widened["With its rows"]).abs() <= HALF_DIGIT
mean_rating = exhibits.severity_si.map(RATINGS.index).groupby("study").mean()
tied = names[mean_rating.index[mean_rating == 1.5]]

# %% tags=["narrative"]
say(
    """
The tie matters: {{ tied | length }} of the {{ severe }} papers rated Severe under single imputation, {{ tied | listing }}, lie exactly halfway between Moderate and Severe.
Of the {{ explained | length }} scores that are not the means of their rows, {{ explained.sum() }} match a mean that also takes in the paper above, as a spreadsheet range that began too high would.
""",
    tied=tied,
    severe=table5["CART m=1", "Severe"],
    explained=explained,
)
table(
    widened,
    "paper-means",
    "**Table A.** The scores of the paper's Table 2 that are not the mean of their own exhibits.",
    {"Its own rows": ".4f", "With its rows": ".4f"},
)

# %% [markdown]
# ### From draws to exhibits
#
# Tables 8 and 9 give the CIO and ROE of each of the ten single imputations, and their means are the single-imputation scores of Tables 3 and 4.

# %%
draws = {}
for name, score in {"taub-table8": "cio_raab_si", "taub-table9": "roe_si"}.items():
    scores = published(name).set_index(["study", "item", "draw"]).squeeze().unstack()
    printed_means = scores.pop("avg")
    draws[score] = scores.rename(columns=int).sort_index(axis=1)
    for row, printed in printed_means.items():
        item = f"{names[row[0]]}, {row[1]}, {SCORES[score]}"
        ours = scores.loc[row].mean()
        check((TAUB, "Tables 8 and 9"), item, printed, ours, slack=HALF_DIGIT)
        check((TAUB, "Tables 3 and 4"), item, exhibits[score][row], printed)

# %% [markdown]
# CIO and ROE are different measures, so we also look for cells where the two tables print the same number.

# %%
cio, roe = draws["cio_raab_si"].align(draws["roe_si"], join="inner")
repeated = cio == roe
suspect = repeated.sum(axis=1).idxmax()
twice = repeated.loc[suspect]
repaired = roe.loc[suspect][~twice].mean()
item = f"{names[suspect[0]]}, single ROE without them"
check((TAUB, "Repeated draws"), item, exhibits.roe_si[suspect], repaired)

# %% tags=["narrative"]
say(
    """
Of the {{ repeated.size }} cells that have both measures, {{ repeated.values.sum() }} hold the same number twice, {{ twice.sum() }} of them in one row: draws {{ twice.index[twice] | listing }} of {{ paper }}.
Without them that exhibit's ROE would be {{ repaired | number(".3f") }}, where Tables 2 and 3 carry {{ printed | number(".3f") }}.
""",
    repeated=repeated,
    twice=twice,
    paper=names[suspect[0]],
    repaired=repaired,
    printed=exhibits.roe_si[suspect],
)

# %%
_, axis = plt.subplots(figsize=(plots.style.WIDTH, 2.8))
axis.plot(roe.loc[suspect], "o", markersize=9, label="ROE (Table 9)")
axis.plot(cio.loc[suspect], "s", label="CIO (Table 8)")
axis.set(xlabel="Single imputation", ylabel="Printed score (0 to 1)", xticks=roe.columns)
axis.legend(loc="center left")
figure(
    axis.figure,
    "draws",
    "**Figure A.** The printed scores of each draw for {{ paper }}.",
    "ROE lies well above CIO, except in {{ twice | count('draw') }} where the two coincide.",
    paper=names[suspect[0]],
    twice=twice.sum(),
)

# %% [markdown]
# ### Do the scores predict severity?
#
# Table 6 reports an analysis of variance of each score by severity rating.
# Its degrees of freedom are those of Table 3 alone, without the regressions of Table 4, so we start there.

# %%
tables_only = table3.set_index(["study", "item"])
table6 = published("taub-table6").assign(score=list(SCORES))


def anova(score, values):
    """The values of a score by severity, under the same imputation (si or mi)."""
    values = values.dropna()
    ratings = exhibits[f"severity_{score[-2:]}"][values.index]
    return stats.f_oneway(*(values[ratings == rating] for rating in RATINGS))


part = (TAUB, "Table 6")
for row in table6.itertuples():
    values, label = tables_only[row.score].dropna(), SCORES[row.score]
    ours = anova(row.score, values).statistic
    slack = slack_in(lambda x, score=row.score: anova(score, x).statistic, values)
    check(part, f"F, {label}", row.F, ours, slack=slack)
    check(part, f"Residual df, {label}", row.df2, len(values) - 3, digits=0)
    tail = stats.f(row.df1, row.df2).sf
    slack = tail(row.F) - tail(row.F + HALF_DIGIT)
    check(part, f"p from the printed F, {label}", row.p, tail(row.F), slack=slack)

# %% [markdown]
# To learn where each printed $F$ came from, we try every column of Table 3 and every single draw of Tables 8 and 9, and keep those that give it to three decimals.

# %%
tried = {("Table 3", label): tables_only[score] for score, label in SCORES.items()}
for score, scores in draws.items():
    for draw, values in scores.reindex(tables_only.index).items():
        tried[f"Draw {draw}", SCORES[score]] = values
score_of = {label: score for score, label in SCORES.items()}
tried = pd.Series({key: anova(score_of[key[1]], values).statistic for key, values in tried.items()})

printed_f = table6.F.set_axis(list(SCORES.values()))
origins = {label: list(tried.index[abs(tried - F) < HALF_DIGIT]) for label, F in printed_f.items()}
anovas = pd.DataFrame(
    {
        "Printed F": printed_f,
        "F from Table 3": tried["Table 3"],
        "What gives the printed F": ["; ".join(map(", ".join, keys)) for keys in origins.values()],
        "Printed p": table6.p.to_numpy(),
        "p with Table 4": [anova(score, exhibits[score]).pvalue for score in SCORES],
    },
    printed_f.index.rename("Score"),
)


def exchanged(origins, first, second):
    """Each printed F comes from the other's column, and from nothing else."""
    return origins[first] == [("Table 3", second)] and origins[second] == [("Table 3", first)]


def none_significant(p_values):
    return np.min(p_values) >= 0.05


swapped = exchanged(origins, SCORES["cio_reiter_mi"], SCORES["cio_raab_mi"])
from_one_draw = sum(any(basis != "Table 3" for basis, _ in keys) for keys in origins.values())
smallest_p = anovas[["Printed p", "p with Table 4"]].min()
still_null = none_significant(smallest_p)

# %% tags=["narrative"]
table(
    anovas,
    "anovas",
    "**Table B.** The paper's Table 6, recomputed. The last column adds the regressions, which have a CIO but no ROE.",
)
say(
    """
{% if swapped %}
The Reiter and Raab rows each match the other's column, so the labels seem to be exchanged in one of the two tables.
{% endif %}
In {{ from_one_draw | count("single-imputation row") }} the printed F matches one draw exactly, and the ten-draw means only approximately.
The smallest p-value is {{ p.iloc[0] | number(".3f") }} as printed, and {{ p.iloc[1] | number(".3f") }} with the regressions included, so the paper's conclusion that no test is significant at 5% {{ "stands either way" if still_null else "depends on that choice" }}.
""",
    swapped=swapped,
    from_one_draw=from_one_draw,
    p=smallest_p,
    still_null=still_null,
)

# %% [markdown]
# ### Do single and multiple imputation agree?
#
# Table 7 and section 4.2 correlate the scores across exhibits, without saying which exhibits.
# We check each against all that have both scores, and then try Table 3 alone and the first draw alone.

# %%
bases = {
    "All exhibits": exhibits,
    "Table 3 only": tables_only,
    "Draw 1 only": exhibits.assign(**{score: draws[score][1] for score in draws}),
}
table7 = published("taub-table7")
table7.index = table7.x.map(SCORES) + " with " + table7.y.map(SCORES)
for pair, x, y, printed in table7.itertuples():
    for name, frame in bases.items():
        table7.loc[pair, name] = frame[x].corr(frame[y])
    both = exhibits[[x, y]].dropna().to_numpy().T.ravel()
    slack = slack_in(lambda values: np.corrcoef(values.reshape(2, -1))[0, 1], both)
    ours = table7["All exhibits"][pair]
    check((TAUB, "Correlations"), pair, printed, ours, slack=slack)

matches = table7[list(bases)].sub(table7.r, axis=0).abs() <= HALF_DIGIT
table7["Matches"] = matches.idxmax(axis=1).where(matches.any(axis=1), "none")
table(
    table7.drop(columns=["x", "y"]).rename(columns={"r": "Printed"}).rename_axis("Scores"),
    "correlations",
    "**Table C.** The paper's correlations, recomputed on three bases.",
)
roe_pair = table7[table7.x == "roe_si"].iloc[0]
roe_by_draw = draws["roe_si"].corrwith(exhibits.roe_mi)
cio_closer = table7[table7.x == "cio_raab_si"]["All exhibits"] > roe_pair["All exhibits"]

# %% tags=["narrative"]
say(
    """
The {{ matches | length }} correlations rest on {{ matches.nunique() | count("different base") }}.
The ROE correlation runs from {{ by_draw.min() | number(".3f") }} to {{ by_draw.max() | number(".3f") }} over single draws.
On the ten-draw means, single and multiple imputation agree more closely on CIO than on ROE for {{ closer.sum() }} of the {{ closer | length }} combining rules; section 4.2 reports it for both.
""",
    matches=table7.Matches,
    by_draw=roe_by_draw,
    closer=cio_closer,
)

# %% [markdown]
# ### Examples and counts
#
# The remaining figures are the worked examples of section 4.3.2, and counts that the paper gives in two places.

# %%
part = (TAUB, "Examples and counts")
for units, example in published("taub-figure3").groupby("units"):
    panel = {name: cells.value for name, cells in example.groupby("panel")}
    printed = panel["Avg ROE"].item()
    ours = ratio_of_estimates(panel["Original"], panel["Perturbed"]).mean()
    # The figure's cells are rounded to two decimals, and may be what was averaged.
    slack = abs(panel["Ratio of Estimates"].mean() - ours)
    check(part, f"Figure 3, ROE of {units} units", printed, ours, slack=slack)
for low, high in [(1, 1.5), (91, 91.5)]:
    printed, ours = text_2020[f"roe_{low}_and_{high}"], ratio_of_estimates(low, high)
    check(part, f"ROE of {low}% and {high}%", printed, ours.item())
printed = text_2020.pct_black_cyclists_of_file
ours = 100 * text_2020.black_cyclists / text_2020.n_sar
check(part, "Two cyclists, % of the file", printed, ours, digits=6)

sizes = published("taub-appendixB-subsets").groupby("study").n.unique()
pakistani_males, pakistani_females, pakistanis, _ = sizes.ballard
males, females = sizes.green
leicester = sizes.gardiner1997[-1]
for item, printed, ours in [
    ("Studies, against Table 2", text_2020.studies, len(papers)),
    ("Analyses, against Tables 3 and 4", text_2020.analyses, len(exhibits)),
    ("Analyses of variance, against Table 6", text_2020.anovas, len(table6)),
    ("Pakistanis, against each sex", pakistanis, pakistani_males + pakistani_females),
    ("Females, against the file less males", females, text_2020.n_sar - males),
    ("Leicester workers, against Appendix B", text_2020.n_leicester, leicester),
]:
    check(part, item, printed, ours, digits=0)

examples = checked().query("Part == 'Examples and counts'").loc[:, "Item":]
table(examples, "examples", "**Table D.** The 2020 paper's examples and counts.")

# %% [markdown]
# A count that differs may have its digits transposed, or may belong to another paper.


# %%
def transposed(first, second):
    return first != second and sorted(str(first)) == sorted(str(second))


remainder = int(text_2020.n_sar - males)
borrowed = [names[paper] for paper, n in sizes.items() if text_2020.n_leicester in n]

# %% tags=["narrative"]
say(
    """
{% if transposed %}The {{ females }} females look like {{ remainder }} with digits transposed.{% endif %}
The size that section 4.4 quotes for Leicester is Appendix B's for {{ borrowed | listing }}.
None of these figures enters a score or a rating.
""",
    transposed=transposed(females, remainder),
    females=females,
    remainder=remainder,
    borrowed=borrowed,
)

# %% [markdown]
# ## The 2023 paper
#
# ### The design
#
# The source samples are fractions of the region, which we round down.
# The visit order is said to put numeric variables first, then the others by their number of categories, with ties in alphabetical order.

# %%
ELLIOT = "Elliot et al. (2023)"
part, region = (ELLIOT, "Design"), text_2023.n_region
for percent, printed in published("elliot-table1").to_numpy():
    ours = region * percent // 100
    check(part, f"Table 1, {percent}% sample", printed, ours, digits=0)
ours = 100 * region / text_2023.n_sar
check(part, "Region, % of the file", text_2023.pct_region, ours, digits=2)
ours = text_2023[["baseline_LTILL", "baseline_FAMTYPE", "baseline_TENURE"]].mean()
check(part, "Mean TCAP baseline", text_2023.baseline_original, ours)

variables = published("elliot-appendixA-variables")
for row in variables.dropna().itertuples():
    ours = 100 * row.n_missing / region
    check(part, f"{row.variable}, % missing", row.pct_missing, ours, digits=1)
variables.loc[variables.variable.isin(["AGE", "HOURS"]), "n_values"] = 0
ours = variables.sort_values(["n_values", "variable"]).variable
printed = published("elliot-visit-sequence").variable
check(part, "Visit order", " ".join(printed), " ".join(ours))

# %% [markdown]
# ### Marginal TCAP
#
# Marginal TCAP is $(\text{TCAP} - b)/(1 - b)$ for a baseline $b$.
# The paper does not say whether each target is rescaled before or after averaging.
# If after, its marginal values must follow from its mean TCAP and mean baseline alone.


# %%
def marginal(inputs):
    tcap, baseline = inputs
    return (tcap - baseline) / (1 - baseline)


def check_marginal(item, row, population):
    inputs = np.array([row.tcap, text_2023[f"baseline_{population}"]])
    ours, slack = marginal(inputs), slack_in(marginal, inputs)
    check((ELLIOT, "Marginal TCAP"), item, row.marginal_tcap, ours, slack=slack)


for row in published("elliot-table2").itertuples():
    check_marginal(f"Table 2, from a {row.source_pct}% sample", row, "original")

appendix, layout = {}, ["statistic", "measure", "population"]
for letter in "BCD":
    appendix[letter] = published(f"elliot-appendix{letter}").pivot_table(
        "value", "sample_pct", layout
    )
for (fraction, population), row in appendix["B"]["mean"].stack().iterrows():
    check_marginal(f"Appendix B, {fraction:g}% of the {population}", row, population)
follows = checked().query("Part == 'Marginal TCAP'").Outcome != "differs"

# %% tags=["narrative"]
say(
    "The mean TCAP gives {{ follows.sum() }} of the {{ follows | length }} marginal values, which {{ 'supports' if follows.all() else 'casts doubt on' }} this book's choice to average first and rescale afterwards.",
    follows=follows,
)

# %% [markdown]
# The original population's samples serve both experiments, so Appendices C and D should repeat Appendix B's columns for them.

# %%
part = (ELLIOT, "Repeated columns")
for letter, measure in {"C": "utility", "D": "marginal_tcap"}.items():
    for statistic, digits in {"mean": 3, "sd": 4}.items():
        column = statistic, measure, "original"
        for fraction, printed in appendix[letter][column].items():
            item = f"Appendix {letter}, {statistic} at {fraction:g}%"
            check(part, item, printed, appendix["B"][column][fraction], digits)

# %% [markdown]
# ### Which mean absolute error?
#
# The paper does not define its mean absolute error.
# Each synthetic sample might be compared with the mean of the original samples, or paired with one of them.
# If scores are roughly normal, the printed means and standard deviations predict the error under each reading.


# %%
def best_reading(ratios):
    """The prediction to which the printed errors are nearest, on average."""
    return (ratios.mean() - 1).abs().idxmin()


ratios = []
for scores in (appendix["B"], appendix["C"]):
    for (measure, population), printed in scores["mae"].items():
        mean, sd = scores["mean"][measure], scores["sd"][measure]
        bias = abs(mean[population] - mean.original)
        spread = pd.DataFrame({"mean": sd[population]})
        spread["paired"] = np.hypot(sd[population], sd.original)
        # The absolute value of a normal error has a folded normal distribution.
        expected = stats.foldnorm.mean(spread.rdiv(bias, axis=0)) * spread
        ratios.append(expected.rdiv(printed, axis=0))
ratios = pd.concat(ratios)

# %% tags=["narrative"]
say(
    """
Over {{ ratios | length }} cells, the printed error is on average {{ ratios["mean"].mean() }} times the prediction for a comparison with the mean, and {{ ratios.paired.mean() }} times that for pairs.
The evidence {{ "supports" if best == "mean" else "is against" }} the first reading, which this book uses.
""",
    ratios=ratios,
    best=best_reading(ratios),
)

# %% [markdown]
# ### The conclusions about risk
#
# The paper concludes that populations made from small samples overstate risk, and by more as the source sample shrinks.
# Appendix D lets us count how often each half of that holds.

# %%
risk = appendix["D"]["mean"]["marginal_tcap"]
excess = risk.drop(columns="original").sub(risk.original, axis=0)
steps = excess.diff(axis=1).iloc[:, 1:]
times = {
    "overstated": (excess > 0).sum().sum(),
    "smallest_is_worst": (excess.from_1pct >= excess.max(axis=1)).sum(),
    "in_order": (steps < 0).all(axis=1).sum(),
    "with_ties": (steps <= 0).all(axis=1).sum(),
}

# %%
_, axis = plt.subplots(figsize=(plots.style.WIDTH, 3.4))
for (population, gaps), marker in zip(excess.items(), plots.style.MARKERS, strict=False):
    axis.plot(gaps.index / 100, gaps, marker=marker, label=plots.population_label(population))
plots.fraction_axis(axis)
axis.set(ylabel="Excess marginal TCAP", ylim=(0, None))
axis.legend(title="Source sample")
figure(
    axis.figure,
    "excess-risk",
    "**Figure B.** Risk in samples of each synthetic population, less that in samples of the original, from the 2023 paper's Appendix D.",
    "Five curves of excess risk by sampling fraction, the highest peaking at {{ peak }}.",
    peak=excess.max(axis=None),
)

# %% tags=["narrative"]
say(
    """
In the printed table, risk is overstated in {{ overstated }} of the {{ excess.size }} cells, by up to {{ excess.values.max() | number(".3f") }}.
The smallest source sample does worst at {{ smallest_is_worst }} of the {{ excess | length }} fractions, but all five populations are strictly in order at {{ in_order or "none" }} of them, and at {{ with_ties }} if ties are allowed.
The paper notes the disorder itself in section 4.2.2.
With one source sample of each size, it cannot tell a trend from the luck of the draw: {doc}`/notebooks/beyond/trusting_b` repeats the source samples.
""",
    excess=excess,
    **times,
)

# %% [markdown]
# ## Every check

# %%
audit = checked()
named = audit.assign(Item=audit.Part + ": " + audit.Item).drop(columns="Part")
chapter.results.save("audit", named.rename(columns=str.lower), source=PUBLISHED)

outcomes = pd.get_dummies(audit.Outcome).groupby([audit.Paper, audit.Part], sort=False).sum()
outcomes = outcomes.reindex(columns=["reproduces", "within rounding", "differs"], fill_value=0)
table(
    outcomes.rename(columns=str.capitalize),
    "outcomes",
    "**Table E.** How many printed figures had each outcome. `results/audit.csv` lists them all.",
)
differing = named[named.Outcome == "differs"]
table(differing.loc[:, "Item":], "differences", "**Table F.** The figures that differ.")
agree = audit.Outcome != "differs"
ratings_agree = not outcomes.differs[TAUB][["Table 2, ratings", "Table 5"]].any()

# %% tags=["narrative"]
chapter.verdict(
    """
**{{ agree.sum() }} of the {{ agree | length }} printed figures that we checked agree with the papers' own tables.**
Of the rest, {{ in_2020 or "none" }} are in the 2020 paper and {{ in_2023 or "none" }} in the 2023 paper.

That checks arithmetic, and is not a replication.
The 2020 paper's ratings of papers {{ "all" if ratings_agree else "do not all" }} follow from its ratings of exhibits, and its finding that the scores do not significantly predict them {{ "follows from its tables" if still_null else "is sensitive to the exhibits used" }}.
Take care when quoting {{ strays | length }} scores for {{ strays.unique() | listing }}, the single-imputation ROE for {{ suspect }}, {% if swapped %}the Reiter and Raab labels of Table 6, {% endif %}and the ROE correlation of {{ roe.r | number(".3f") }}, which is {{ roe["All exhibits"] | number(".3f") }} on the ten-draw means.
""",
    title="The answer, from the printed tables alone",
    agree=agree,
    in_2020=outcomes.differs[TAUB].sum(),
    in_2023=outcomes.differs[ELLIOT].sum(),
    ratings_agree=ratings_agree,
    still_null=still_null,
    strays=widened.Paper,
    suspect=names[suspect[0]],
    swapped=swapped,
    roe=roe_pair,
)

# %% [markdown]
# ## Limits
#
# - This is arithmetic on printed figures. It cannot show that an analysis of the records was right, or wrong.
# - We worked from text extracted from the papers, so a misprint may be ours.
# - A calculation that matches a printed figure is a likely origin, not a known one. We have not asked the authors.
# - That our averaging rule fits the ratings does not show that the authors used it: they rated by judgement.
# - The checks are not independent, and many only confirm that a number was copied correctly, so their count is no measure of quality.
# - Other chapters quote the papers as printed, with none of these corrections.
