# ---
# jupyter:
#   replication:
#     needs: [analyses]
#     reads: [papers/*, own_analyses]
#     quick: {m: 3}
# ---

# %% [markdown]
# # Synthesis against PRAM and suppression
#
# Table 5 of {cite:t}`taub2020` sets CART beside two older ways of protecting records, with ratings borrowed from an earlier study by Purdam and Elliot.
# (PRAM, or post-randomisation, changes some values at random; suppression blanks them.)
# The authors warn that the comparison means little without disclosure risk.
# Here every method is run on the same records and rated by the same rule, with its risk alongside.
# Having several methods also lets us ask again whether any number could stand in for the ratings.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
m = 10  # releases of each method; only the first is scored here

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from replication.chapters import Chapter, count, listing, number, say, text
from replication.chapters.chapter import PUBLISHED
from replication.narration import style
from replication.narration.grid import rating_tally
from replication.narration.severity import method_name
from replication.rating.concordance import FEWEST_CLUSTERS, concordance
from replication.rating.severity import FATES, HOLDS, RATINGS
from replication.reading.published import published
from replication.scoring import score_release
from replication.synthesis.methods import METHODS

chapter = Chapter("comparators", data, study, synthetic, seed, quick, build)
ratings, releases, findings = map(chapter.read, ["ratings", "releases", "findings"])

# The papers are the units if the book has them; otherwise the study's own analyses are.
unit, noun, nouns = "exhibit", "analysis", "analyses"
if chapter.has("sar1991"):
    unit, noun, nouns = "paper", "paper", "papers"
    ratings, releases, findings = (
        rows[rows.paper != "own_analyses"] for rows in (ratings, releases, findings)
    )
kind = {
    method: METHODS[method].kind if method in METHODS else "synthesiser"
    for method in ratings.method.unique()
}
synthesisers, comparators = (
    [method for method in kind if kind[method] == wanted]
    for wanted in ("synthesiser", "comparator")
)

# %% [markdown]
# ## The comparators

# %% tags=["narrative"]
masking = METHODS["pram+suppression"].maker
keys = listing(text(chapter.study.title_of(key)) for key in chapter.study.keys)
say(
    f"""
Both methods publish the original records, and alter only the keys, which an intruder is assumed to know{f": {keys}" * bool(chapter.study.keys)}.

- `pram` redraws {masking.redrawn:.0%} of each key's values from that key's own distribution.
- `suppression` finds each combination of three keys that fewer than {masking.threshold} records hold, and blanks its rarest value.
- `pram+suppression` does the one and then the other.

These settings are ours, not Purdam and Elliot's, and other settings would strike another balance between findings and risk.
{"This study names no keys, so neither method could be run." * (not chapter.study.keys)}
"""
)

# %% [markdown]
# ## Table 5, with risk
#
# We score the first release of each method.
# *TCAP* is how often an intruder who looks up a person's keys infers the right value of a target, and *coverage* is the share of people about whom there is an inference to make.
# *Copied uniques* is the share of the original's unique records that appear unchanged.
# {doc}`/book/methods/measures` defines them.

# %%
MEASURES = ["tcap", "coverage", "copied_uniques", "pmse", "pmse_ratio"]
firsts = {method: chapter.releases(method, m)[0] for method in kind}
scored = {
    method: chapter.cached(score_release, chapter.people, release, chapter.study)
    for method, release in firsts.items()
}
scores = pd.DataFrame(scored).T[MEASURES].astype(float).rename_axis("method")

counted = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
scores["findings_held"] = (counted.fate == HOLDS).groupby(counted.method).mean()
tally = rating_tally(ratings, unit)

# %% tags=["hide-input"]
singly = tally.xs("single", level="imputation")
chapter.save("comparators", singly.rename(columns=str.lower).join(scores).reset_index())

RISKS = {"tcap": "TCAP", "coverage": "Coverage", "copied_uniques": "Copied uniques"}
HELD = "Findings that hold"
table5 = singly.join(scores[["findings_held", *RISKS]]).rename(
    columns=RISKS | {"findings_held": HELD}
)
chapter.table(
    table5.rename_axis("Method"),
    "table5",
    f"**Table 5, completed.** The number of {nouns} with each rating, for single releases, "
    "beside the risk of one release. A dash is a score that these data leave undefined.",
    {HELD: ".0%", "TCAP": ".3f", "Coverage": ".1%", "Copied uniques": ".1%"},
)
if chapter.has("sar1991"):
    printed = published("taub-table5").pivot_table(
        "papers", "method", "severity", "sum", sort=False
    )
    chapter.table(
        printed[list(RATINGS)].rename_axis(index="Method", columns=None),
        "table5-printed",
        "**Table 5, as published** for the real SAR. Its last three rows rate ten papers, by "
        "judgement and with other settings, so ours can neither confirm nor refute them.",
        source=PUBLISHED,
    )

looks = {
    method: {
        "marker": {"synthesiser": "o", "control": "X", "comparator": "s"}[kind[method]],
        "color": style.SERIES.get(method, style.PURPLE),
    }
    for method in kind
}
for method, marker in zip(comparators, "s^D", strict=False):
    looks[method] = {"marker": marker, "color": style.INK, "markerfacecolor": "none"}
for method, marker in zip(synthesisers, "ovP<>", strict=False):
    looks[method]["marker"] = marker
axes_of = [
    risk
    for risk in ("tcap", "copied_uniques")
    if scores[[risk, "findings_held"]].notna().all(axis=1).any()
]
if axes_of:
    figure, axes = plt.subplots(
        1, len(axes_of), figsize=(style.WIDTH, 3.5), sharex=True, squeeze=False
    )
    for axis, risk in zip(axes[0], axes_of, strict=True):
        for method, row in scores.iterrows():
            axis.plot(row.findings_held, row[risk], ls="", ms=7, label=method, **looks[method])
        axis.set(xlabel=HELD, ylabel=RISKS[risk], xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
        axis.xaxis.set_major_formatter(PercentFormatter(1))
        if risk != "tcap":
            axis.yaxis.set_major_formatter(PercentFormatter(1))
        axis.grid()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    chapter.figure(
        figure,
        "risk",
        "**What each method pays for the findings that it keeps.** The bottom right is best. "
        "`independent` shows the risk of knowing nothing but each variable's distribution, and "
        "`bootstrap` that of publishing original records.",
        "Scatter plots of TCAP and of copied uniques against the share of findings that hold, with a mark for each method. The completed Table 5 gives the values.",
    )


# %% tags=["narrative"]
def span(methods, measure, spec):
    """The range of a measure over some methods, in words."""
    ends = [number(value, spec) for value in scores.loc[methods, measure].agg(["min", "max"])]
    return " to ".join(dict.fromkeys(ends))


def above(measure, methods):
    """Whether every comparator is above every one of these methods; None if that is unknown."""
    values = scores.loc[comparators + methods, measure]
    if not (comparators and methods) or values.isna().any():
        return None
    return bool(values[comparators].min() > values[methods].max())


ours = [method for method in synthesisers if method != "outside"]
carts = [method for method in ours if method in ("cart", "cart-2020")]
for claim, measure, against, spec in [
    ("keeps more findings than the papers' CART synthesis", "findings_held", carts, ".0%"),
    (
        "leaves more unique people's records unchanged than any synthesiser tried",
        "copied_uniques",
        ours,
        ".1%",
    ),
]:
    holds = above(measure, against)
    evidence = f"{span(comparators, measure, spec)} against {span(against, measure, spec)}"
    chapter.conclude(
        f"Masking the original records, by changing or blanking some values (PRAM and suppression), {claim}.",
        holds,
        "not comparable here" if holds is None else evidence,
    )

if comparators and synthesisers:
    keeps, copies = above("findings_held", carts), above("copied_uniques", ours)
    more = "PRAM and suppression keep more findings than the papers' CART"
    lead = {
        (True, True): f"{more}, but copy more of the original's unique records.",
        (True, False): f"{more}, and do not all copy more of the original's unique records.",
        (
            False,
            True,
        ): "PRAM and suppression copy more unique records than CART, and do not all keep more findings.",
    }.get((keeps, copies), "These data give no clear ranking of synthesis, PRAM and suppression.")
    if not carts:
        lead = "The papers' CART was not run, so the other methods stand side by side."
    bullets = []
    for name, methods in [
        ("PRAM and suppression" if comparators[1:] else method_name(comparators[0]), comparators),
        *((method_name(s), [s]) for s in synthesisers),
    ]:
        parts = [
            words.format(span(methods, measure, spec))
            for words, measure, spec in [
                ("{} of findings hold", "findings_held", ".0%"),
                ("{} of unique records are copied", "copied_uniques", ".1%"),
                ("TCAP is {}", "tcap", ".2f"),
            ]
            if scores.loc[methods, measure].notna().any()
        ]
        bullets.append(f"- With {name}, {listing(parts) if parts else 'nothing can be scored'}.")
    trade = f"**{lead}**\n\n" + "\n".join(bullets)
    merits = scores[["findings_held", "tcap", "copied_uniques"]] * [1, -1, -1]
    for method in synthesisers:
        beaten = [c for c in comparators if (merits.loc[method] > merits.loc[c]).all()]
        if beaten:
            trade += (
                f"\n\nOn all three counts, {method_name(method)} does better than "
                f"{listing(map(method_name, beaten))}."
            )
else:
    trade = "**This build does not have both a synthesiser and a comparator to set side by side.**"
say(
    "Copied uniques understates the exposure of a comparator, because a record with one altered key "
    "still holds that person's other answers. "
    "TCAP must be read with its coverage: a method can be right less often about more people."
)

# %% [markdown]
# ## One broad measure
#
# The propensity mean squared error (pMSE) asks how well released records can be told from original ones, with no analysis in mind.
# We average it over every two-way table.
# Its *null ratio* divides it by the value expected of a synthesiser with the right model, so such a synthesiser scores about 1.
# A method that stays closer to the original than a fresh sample would scores less.

# %% tags=["hide-input"]
chapter.table(
    scores[["pmse", "pmse_ratio", "findings_held"]]
    .assign(pmse=1e6 * scores.pmse)
    .sort_values("pmse_ratio")
    .set_axis(["pMSE (millionths)", "Null ratio", HELD], axis=1)
    .rename_axis("Method"),
    "pmse",
    "**pMSE of one release**, in order of the null ratio.",
    {"pMSE (millionths)": ",.1f", "Null ratio": ",.2f", HELD: ".0%"},
)

# %% [markdown]
# ## Does any number predict severity?
#
# The paper's second research question found no clear link, but its authors guessed that the ratio of estimates (ROE) might suit tables, and the confidence interval overlap (CIO) regressions.
# We take pairs with different ratings, and count how often the better score goes with the milder rating; a coin would manage half.
# There are two kinds of pair, because there are two uses for a score:
#
# - **Which analysis can I trust?** Two exhibits under the same method. This is the paper's question. pMSE cannot answer it, being the same for the whole release.
# - **Which method should I use?** Two methods on the same exhibit.
#
# The controls are left out, since telling a resample from a shuffle is too easy a test.

# %%
single = ratings[ratings.imputation == "single"]
rows = releases[(releases.release == 1) & (releases.method.map(kind) != "control")]
rows = rows.merge(single[["paper", "exhibit", "method", "kind"]])
rows["analysis"] = rows.paper + rows.exhibit
rows["pmse_ratio"] = -rows.method.map(scores.pmse_ratio)  # so that higher is better
is_table = rows.kind.isin(["percentages", "counts", "index"])

QUESTIONS = {"Which analysis?": "method", "Which method?": "analysis"}
SCORES = {"ROE": "roe", "CIO": "cio_raab", "pMSE ratio": "pmse_ratio"}
results = {
    (question, family, name): concordance(part, score, cluster=unit, within=within)
    for question, within in QUESTIONS.items()
    for family, part in {"tables": rows[is_table], "regressions": rows[~is_table]}.items()
    for name, score in SCORES.items()
    if (family, name) != ("regressions", "ROE") and (within, name) != ("method", "pMSE ratio")
}

# %% tags=["hide-input"]
found = pd.DataFrame(
    [(*key, *result, result.reading) for key, result in results.items()],
    columns=[
        "question",
        "exhibits",
        "score",
        "share",
        "low",
        "high",
        "pairs",
        "clusters",
        "reading",
    ],
)
chapter.save("prediction", found)
if found.pairs.any():
    figure, axes = plt.subplots(2, 1, figsize=(style.WIDTH, 3.9), sharex=True, height_ratios=[3, 5])
    for axis, (question, part) in zip(axes, found.groupby("question", sort=False), strict=True):
        y = np.arange(len(part))
        axis.axvline(50, color=style.GREY, linestyle=":")
        axis.hlines(y, 100 * part.low, 100 * part.high, color=style.BLUE)
        fills = np.where(part.low.notna(), style.BLUE, "white")
        axis.scatter(100 * part.share, y, c=fills, edgecolors=style.BLUE, zorder=3, clip_on=False)
        axis.set_yticks(y, part.exhibits.str.capitalize() + ": " + part.score)
        for place, row in enumerate(part.itertuples()):
            words = f"{count(row.pairs, 'pair')}, {count(row.clusters, noun, nouns)}"
            axis.text(104, place, words if row.pairs else "no pairs", va="center", size=8.5)
        axis.set(title=question, xlim=(-2, 102), ylim=(len(part) - 0.5, -0.5))
        axis.tick_params(axis="y", length=0)
    axis.set_xlabel("Pairs in which the better score has the milder rating (%)")
    chapter.figure(
        figure,
        "prediction",
        f"**How often each score agrees with the ratings.** Lines are 95% intervals, from leaving "
        f"out one {noun} at a time. A hollow mark has no interval: it rests on fewer than "
        f"{FEWEST_CLUSTERS} {nouns}, or on pairs that vary too little to give one.",
        "The share of pairs that each score puts in the right order, against a line at one half.",
    )

# %% tags=["narrative"]
lines = []
for family, name, in_words in [
    ("tables", "ROE", "How close the estimates are"),
    ("regressions", "CIO", "How far the confidence intervals overlap"),
]:
    result = results["Which analysis?", family, name]
    holds = True if result.low > 0.5 else False if result.high < 0.5 else None
    chapter.conclude(
        f"{in_words} ({name}) predicts which {family} keep their conclusions after synthesis or masking.",
        holds,
        f"right in {result}" if result.pairs else str(result),
    )
    lines.append(f"For {family}, {name} is right in {result}.")
say("The authors' two guesses concern the first question. " + " ".join(lines))


def answer(question):
    """Which scores beat a coin, for tables and for regressions."""
    parts = {}
    for family, part in found[found.question == question].groupby("exhibits", sort=False):
        winners = part[part.low > 0.5]
        good = [f"{row.score} ({row.share:.0%} of pairs)" for row in winners.itertuples()]
        if good:
            words = f"{listing(good)} {'beat' if good[1:] else 'beats'} chance"
        elif part.low.notna().any():
            words = "no score can be shown to beat chance"
        else:
            words = "there is too little to judge"
        perfect = part.score[part.share == 1]
        if len(perfect):
            words += f" ({listing(perfect)} ordered every pair correctly, which gives no interval)"
        parts.setdefault(words, []).append(family)
    return " ".join(f"For {listing(families)}, {words}." for words, families in parts.items())


chapter.verdict(
    f"""
{trade}

*Does a score tell which analysis to trust?* {answer("Which analysis?")}

*Does it tell which method to use?* {answer("Which method?")}
"""
)

# %% [markdown]
# ## Limits
#
# - Each method has one setting, so the methods are not compared at equal risk.
# - PRAM and suppression cannot harm an analysis that uses no key, so their ratings depend on which variables the study calls keys.
# - Risk comes from one release. Publishing several gives an intruder more; {doc}`/notebooks/beyond/why_lost` measures how much.
# - The intervals treat the methods as fixed, are approximate with so few clusters, and are not adjusted for the number of scores tried. pMSE takes only one value for each method.
