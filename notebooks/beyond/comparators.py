# ---
# jupyter:
#   replication:
#     on_request: true
#     needs: [analyses]
#     reads: [papers/*, own_analyses]
# ---

# %% [markdown]
# # Synthesis against PRAM and suppression
#
# Table 5 of {cite:t}`taub2020` sets CART beside two older ways of protecting records, with ratings borrowed from an earlier study by Purdam and Elliot.
# (PRAM, or post-randomisation, changes some values at random; suppression blanks them.)
# The authors warn that the comparison means little without disclosure risk.
# Here every method is run on the same records and rated by the same rule; {doc}`/notebooks/beyond/frontier` measures their risk.
# Having several methods also lets us ask again whether any number could stand in for the ratings.

# %%
import matplotlib.pyplot as plt
import pandas as pd

from replication import (
    FATES,
    METHODS,
    Chapter,
    concordance,
    defaults,
    plots,
    published,
    say,
    severity_tally,
)

# %% tags=["parameters"]
m = defaults.m  # releases of each method; only the first is scored here

# %% [markdown]
# The papers are the units if the book has them; otherwise the study's own analyses are.

# %%
chapter = Chapter.open("comparators", globals())
page, original = chapter.page, chapter.population
ratings, releases, findings = map(chapter.results.read, ["ratings", "releases", "findings"])

unit, noun, nouns = "exhibit", "analysis", "analyses"
if chapter.has("sar1991"):
    unit, noun, nouns = "paper", "paper", "papers"
    ratings, releases, findings = (
        rows[rows.paper != "own_analyses"] for rows in (ratings, releases, findings)
    )
kinds = {name: method.kind for name, method in METHODS.items()}
kinds |= dict.fromkeys(chapter.run.outside, "synthesiser")
kind = pd.Series(kinds)[ratings.method.unique()]

# %% [markdown]
# ## The comparators

# %% tags=["narrative"]
say(
    """
Both methods publish the original records, and alter only the keys, which an intruder is assumed to know{% if keys %}: {{ keys | listing }}{% endif %}.

- `pram` redraws {{ masking.redrawn | percent }} of each key's values from that key's own distribution.
- `suppression` finds each combination of three keys that fewer than {{ masking.threshold }} records hold, and blanks its rarest value.
- `pram+suppression` does the one and then the other.

These settings are ours, not Purdam and Elliot's, and other settings would strike another balance between findings and risk.
{% if not keys %}This study names no keys, so neither method could be run.{% endif %}
""",
    masking=METHODS["pram+suppression"].maker,
    keys=list(map(chapter.study.title_of, chapter.study.keys)),
)

# %% [markdown]
# ## Table 5
#
# Count each method's ratings, and the share of findings that hold in a single release.

# %%
HELD = "Findings that hold"
counted = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
held = (counted.fate == "holds").groupby(counted.method).mean().reindex(kind.index)
tally = severity_tally(ratings, unit).xs("single", level="imputation")
page.table(
    tally.assign(**{HELD: held}).rename_axis("Method"),
    "table5",
    "**Table 5.** The number of {{ nouns }} with each rating, for single releases.",
    ".0%",
    nouns=nouns,
)

# %% tags=["hide-input"]
if chapter.has("sar1991"):
    printed = published("taub-table5").pivot_table(
        "papers", "method", "severity", "sum", sort=False
    )
    page.table(
        printed[["No effect", "Moderate", "Severe"]].rename_axis(index="Method", columns=None),
        "table5-printed",
        "**Table 5, as published** for the real SAR. Its last three rows rate ten papers, by "
        "judgement and with other settings, so ours can neither confirm nor refute them.",
        source="Published figures, not computed from records",
    )

# %% [markdown]
# Score each method's first release, and ask whether every way of masking keeps more findings than the papers' CART.

# %%
firsts = [original.of(chapter.releases(method, m)[0]) for method in kind.index]
scores = pd.DataFrame(map(original.score, firsts), kind.index)
scores = scores[["tcap", "coverage", "copied_uniques", "pmse", "pmse_ratio"]].astype(float)
scores = scores.assign(findings_held=held).rename_axis("Method")
chapter.results.save(
    "comparators", tally.rename(columns=str.lower).join(scores).rename_axis("method")
)


def all_above(these, those):
    """Whether each of these scores is above each of those; None if that is unknown."""
    if these.empty or those.empty or these.hasnans or those.hasnans:
        return None
    return bool(these.min() > those.max())


masked, carts = held[kind == "comparator"], held.filter(["cart", "cart-2020"])
keeps_more = all_above(masked, carts)
chapter.results.conclude(
    "Masking the original records, by changing or blanking some values (PRAM and suppression), keeps more findings than the papers' CART synthesis.",
    keeps_more,
    '{{ words.span(masked, ".1%") }} against {{ words.span(carts, ".1%") }}',
    masked=masked,
    carts=carts,
)

# %% [markdown]
# ## One broad measure
#
# The propensity mean squared error (pMSE) asks how well released records can be told from original ones, with no analysis in mind.
# We average it over every two-way table.
# Its *null ratio* divides it by the value expected of a synthesiser with the right model, so such a synthesiser scores about 1.
# A method that stays closer to the original than a fresh sample would scores less.

# %%
broad = {
    "pMSE (millionths)": 1e6 * scores.pmse,
    "Null ratio": scores.pmse_ratio,
    HELD: scores.findings_held,
}
page.table(
    pd.DataFrame(broad).sort_values("Null ratio"),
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
QUESTIONS = {"Which analysis?": "method", "Which method?": "analysis"}
SCORES = {"ROE": "roe", "CIO": "cio_raab", "pMSE ratio": "pmse_ratio"}


def agreement(rows, cluster):
    """Each score's concordance with the ratings, for each question and family of exhibits."""
    is_table = rows.kind.isin(["percentages", "counts", "index", "means"])
    return {
        (question, family, name): concordance(part, score, cluster, within)
        for question, within in QUESTIONS.items()
        for family, part in {"tables": rows[is_table], "regressions": rows[~is_table]}.items()
        for name, score in SCORES.items()
        if (family, name) != ("regressions", "ROE") and (within, name) != ("method", "pMSE ratio")
    }


rows = releases[(releases.release == 1) & (releases.method.map(kind) != "control")]
rows = rows.merge(ratings[["paper", "exhibit", "kind"]].drop_duplicates())
rows["analysis"] = rows.paper + rows.exhibit
rows["pmse_ratio"] = -rows.method.map(scores.pmse_ratio)  # so that higher is better
results = agreement(rows, unit)

keys = pd.MultiIndex.from_tuples(results, names=["question", "exhibits", "score"])
found = pd.DataFrame(results.values(), keys).reset_index()
found["reading"] = [result.reading for result in results.values()]
chapter.results.save("prediction", found)

# %% tags=["hide-input"]
if found.pairs.any():
    size, blue = (plots.style.WIDTH, 3.9), plots.style.BLUE
    figure, axes = plt.subplots(2, 1, figsize=size, sharex=True, height_ratios=[3, 5])
    for axis, (question, part) in zip(axes, found.groupby("question", sort=False), strict=True):
        y, fills = range(len(part)), part.low.notna().map({True: blue, False: "white"})
        axis.axvline(50, color=plots.style.GREY, linestyle=":")
        axis.hlines(y, 100 * part.low, 100 * part.high, color=blue)
        axis.scatter(100 * part.share, y, c=fills, edgecolors=blue, zorder=3, clip_on=False)
        axis.set_yticks(y, part.exhibits.str.capitalize() + ": " + part.score)
        for place, row in enumerate(part.itertuples()):
            axis.text(
                104, place, f"pairs: {row.pairs:,}, {nouns}: {row.clusters}", va="center", size=8.5
            )
        axis.set(title=question, xlim=(-2, 102), ylim=(len(part) - 0.5, -0.5))
        axis.tick_params(axis="y", length=0)
    axis.set_xlabel("Pairs in which the better score has the milder rating (%)")
    page.figure(
        figure,
        "prediction",
        "**How often each score agrees with the ratings.** Lines are 95% intervals, from leaving out one {{ noun }} at a time. "
        "A hollow mark has no interval: it rests on fewer than three {{ nouns }}, or on pairs that vary too little to give one.",
        "The share of pairs that each score puts in the right order, against a line at one half.",
        noun=noun,
        nouns=nouns,
    )

# %% [markdown]
# A score predicts the ratings only if its whole interval is above one half.
# The authors' two guesses concern the first question.


# %%
def predicts(result):
    """True or False if the interval is all on one side of a half, and otherwise None."""
    return True if result.low > 0.5 else False if result.high < 0.5 else None


GUESSES = {
    "How close the estimates are (ROE) predicts which tables keep their conclusions after synthesis or masking.": (
        "tables",
        "ROE",
    ),
    "How far the confidence intervals overlap (CIO) predicts which regressions keep their conclusions after synthesis or masking.": (
        "regressions",
        "CIO",
    ),
}
for claim, (family, name) in GUESSES.items():
    result = results["Which analysis?", family, name]
    evidence = "For {{ family }}, {{ name }} is right in {{ words.concordance(result) }}."
    say(evidence, family=family, name=name, result=result)
    chapter.results.conclude(
        claim, predicts(result), "right in {{ words.concordance(result) }}", result=result
    )

found["predicts"] = [predicts(result) is True for result in results.values()]
found["perfect"] = found.share == 1

# %% tags=["narrative"]
chapter.verdict(
    """
{% if keeps_more is none %}
**This build gives no clear ranking of the papers' CART, PRAM and suppression.**
{% else %}
**PRAM and suppression {{ "keep" if keeps_more else "do not all keep" }} more findings than the papers' CART:** {{ words.span(masked, ".0%") }} hold, against {{ words.span(carts, ".0%") }}.
They publish real people's records, so read this beside {doc}`their risk </notebooks/beyond/frontier>`.
{% endif %}

{% for question, asked in found.groupby("question", sort=False) %}
*Does a score tell {{ "which analysis to trust" if loop.first else "which method to use" }}?*
{% for family, part in asked.groupby("exhibits", sort=False) %}
{% if part.predicts.any() %}
For {{ family }}, chance is beaten by {% filter listing %}
{% for row in part[part.predicts].itertuples() %}
{{ row.score }} ({{ row.share | number(".0%") }} of pairs)
{% endfor %}
{% endfilter %}.
{% elif part.low.count() %}
For {{ family }}, no score can be shown to beat chance.
{% else %}
For {{ family }}, there is too little to judge.
{% endif %}
{% if part.perfect.any() %}
({{ part.score[part.perfect] | listing }} ordered every pair correctly, which gives no interval.)
{% endif %}
{% endfor %}

{% endfor %}
""",
    keeps_more=keeps_more,
    masked=masked,
    carts=carts,
    found=found,
)

# %% [markdown]
# ## Limits
#
# - Each method has one setting, so the methods are not compared at equal risk.
# - PRAM and suppression cannot harm an analysis that uses no key, so their ratings depend on which variables the study calls keys.
# - The intervals treat the methods as fixed, are approximate with so few clusters, and are not adjusted for the number of scores tried. pMSE takes only one value for each method.
