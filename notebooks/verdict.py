# ---
# jupyter:
#   replication:
#     needs: [outside]
#     opens: true
#     reads: [papers/*, own_analyses]
# ---

# %% [markdown]
# # The verdict on your synthetic data
#
# This page judges the files that you gave with `--synthetic`, as draws of one method, which the rest of the book calls `outside`.
# Each result stands beside the book's own methods on the same data: `cart` follows the defaults of synthpop for R, `cart-2020` follows the 2020 paper, and `cart-rates` is this book's synthesiser.
# Two controls set the scale: `bootstrap` resamples real records, and `independent` destroys every association.

# %%
from pathlib import Path

import pandas as pd

from replication import FATES, SMALLEST_SHOWN, Chapter, defaults, plots, say, severity_tally

# %% tags=["parameters"]
m = defaults.m  # releases of each method; only the first of ours is scored here
beside = ["cart-rates", "bootstrap", "independent"]  # scored beside yours and cart's
listed = 6  # the most findings, and groups, that are listed

# %%
chapter = Chapter.open("verdict", globals())
page, original, title_of = chapter.page, chapter.population, chapter.study.title_of
ratings, findings = chapter.results.read("ratings"), chapter.results.read("findings")

# %% [markdown]
# ## Findings kept and lost
#
# A finding is a conclusion that the original supports, such as one group having a higher rate than another.
# It *holds* if a release keeps about the same gap, and is *lost* if the gap largely vanishes or is reversed; {doc}`the methods page </notebooks/methods>` has the rule.
# Whatever `bootstrap` loses is lost to noise.
# A method that only some chapters ran has fewer findings to keep, so it is left out.

# %%
FINDING = ["paper", "exhibit", "finding"]


def comparable(findings, methods):
    """The fates in single releases, of those methods that were rated on every finding."""
    rows = findings[findings.fate.isin(FATES) & findings.method.isin(methods)]
    rows = rows[rows.imputation == "single"]
    covered = rows.drop_duplicates([*FINDING, "method"]).method.value_counts()
    return rows[rows.method.map(covered) == covered.max()]


def in_average_release(counted):
    """How many findings meet each fate, by method."""
    totals = pd.crosstab(counted.method, counted.fate).reindex(columns=FATES, fill_value=0)
    return totals.div(counted.groupby("method").release.nunique(), axis=0).astype(float)


def worst_first(rows):
    """A row for each finding: headlines first, then the most often lost, then the least kept."""
    each = rows.assign(lost=rows.fate == "lost").groupby(FINDING, sort=False)
    about = dict.fromkeys(["sentence", "analysis", "role", "hidden"], "first")
    each = each.agg(about | {"lost": "sum", "retention": "mean"})
    return each.sort_values(["role", "lost", "retention"], ascending=[True, False, True])


# %% [markdown]
# A finding that would reveal small cells is counted with the rest, but never shown.

# %%
methods = ["outside", "cart", "cart-2020", *beside]
counted = comparable(findings, methods) if len(findings) else findings
kept = None
if len(counted):
    paper = counted.paper.map(ratings.groupby("paper").paper_title.first()) + ", "
    counted["analysis"] = paper.mask(counted.paper == "own_analyses", "") + counted.exhibit
    each = worst_first(counted[counted.method == "outside"])
    lost = each[each.lost > 0]
    tally = severity_tally(ratings.assign(both=ratings.paper + ratings.exhibit), "both")
    kept = {"each": each, "lost": lost, "means": in_average_release(counted).round(1)}
    kept["tally"] = tally.loc["outside", "single"]
    losses = lost.loc[~lost.hidden, ["sentence", "analysis", "role", "lost"]]
    losses = losses.set_axis(["Finding", "Analysis", "Role", "Files that lose it"], axis=1)
    losses = losses.set_index("Finding")

# %% tags=["narrative"]
if kept:
    page.figure(
        plots.fate_bars(counted),
        "fates",
        "**The fate of the findings** in a single release, averaged over each method's releases. "
        "{doc}`The ratings </notebooks/{% if sar %}summary{% else %}own_analyses{% endif %}>` have the detail.",
        "A bar for each method, divided into findings that hold, change in emphasis and are lost.",
        sar=chapter.has("sar1991"),
    )
    if len(losses):
        page.table(
            losses[:listed],
            "losses",
            "**Findings that are lost:** little or none of the gap is left.",
        )
    if len(losses[listed:]):
        page.table(losses[listed:], "more-losses", "**The other losses.**", fold=True)
    if each.hidden.any():
        say(
            "Findings that would reveal cells of fewer than {{ smallest }} original records are not shown: {{ each.hidden.sum() }} in all.",
            smallest=SMALLEST_SHOWN,
            each=each,
        )
else:
    say("No finding was tested. {doc}`/book/guide/study-file` shows how to add some.")

# %% [markdown]
# ## The worst-served groups
#
# Each finding in a table is filed under the group that it names, or the smaller of two.
# Groups are ranked by their worst finding: how often it is lost, then how often it fails to hold, then how far its gap moves.


# %%
def worst_served(rows):
    """Each group's worst finding, worst first."""
    harm = {"lost": rows.fate == "lost", "failed": rows.fate != "holds"}
    harm["moved"] = abs(rows.retention - 1)
    by = [*FINDING, "group", "analysis", "group_size"]
    ranked = rows.assign(**harm).groupby(by, sort=False)[list(harm)].mean()
    ranked = ranked.sort_values(list(harm), ascending=False).reset_index(by[len(FINDING) :])
    return ranked.drop_duplicates("group")


# %% [markdown]
# The table sets the other methods beside yours, on the same findings.

# %%
failing = []
about = counted.dropna(subset="group_size") if kept else counted
if len(about):
    about = about.fillna({"retention": 0})  # the release gave no estimate
    groups = worst_served(about[about.method == "outside"])[:listed]
    failing = groups.group[groups.failed > 0].tolist()
    retained = about.pivot_table("retention", FINDING, "method", sort=False)
    retained = retained.drop(columns="independent", errors="ignore")
    served = pd.DataFrame({"Analysis": groups.analysis, "Records": groups.group_size.astype(int)})
    served = served.join(retained.rename(columns={"outside": "Yours"}))
    served.index = groups.group.str.strip("“”").rename("Group")
    page.table(
        served,
        "groups",
        "**How much of the gap survives**, in each group's worst finding. 100% is the original, and a negative share is a reversal. "
        "{% if not failing %}All that can be shown hold in your data, so these groups are only the least exact.{% endif %}",
        ".0%",
        failing=failing,
    )
else:
    say("No finding that can be shown names a group.")

# %% [markdown]
# ## Risk and utility
#
# - **Copied uniques** is the share of the original's unique records that appear in the release at least once. **Near copies** compares numbers in bands, and lets any one variable differ. Any synthesiser matches some by chance, so a file is called out when it is far above `cart`; {doc}`/book/methods/measures` has the rule.
# - **TCAP** is how often an intruder is right, when every released record with a person's keys has the same value of a target. **Coverage** is the share of people for whom that happens, so a high TCAP matters less if its coverage is low.
# - **Utility** is the mean agreement of one-way tables, two-way tables and any models, where 1 is the original. It can be high while findings about small groups are lost.
# - **Sample equivalence** gives the random samples of the real records that have the same risk and the same utility. The risk is that of TCAP or of copied uniques, whichever is the larger, and is not given for a file that is called out. By these measures, a release does better than sampling if the useful sample is the larger.
#
# Each file is scored as `replication score` scores it.

# %%
yours = [f"{place}: {Path(file).name}" for place, file in enumerate(chapter.run.synthetic, 1)]
files = dict(zip(yours, map(original.of, chapter.releases("outside", m)), strict=True))
rated = set(ratings.get("method", []))
for method in ["cart", *beside]:  # asking for m reuses the releases that were rated
    files[method] = original.of(chapter.releases(method, m if method in rated else 1)[0])

MEASURES = {"copied_uniques": "Copied uniques", "near_copies": "Near copies", "tcap": "TCAP"}
MEASURES |= {"coverage": "Coverage", "utility": "Utility"}
scores = pd.DataFrame(map(original.score_in_full, files.values()), list(files))
scores = scores.astype(dict.fromkeys(MEASURES, float)).round({"tcap": 3})

# %% [markdown]
# Utility compares exact values, so for a number such as income it rewards copying and penalises smoothing.
# Where there is such a variable, **utility in bands** first cuts it into twentieths, and is the fairer comparison.

# %%
MOST_VALUES = 120  # more distinct values than an age has
continuous = [
    name for name in chapter.study.numeric if chapter.people[name].nunique() > MOST_VALUES
]
if continuous:
    banded = original.in_bands(original, continuous)
    scores["banded_utility"] = [
        banded.score(original.in_bands(file, continuous))["utility"] for file in files.values()
    ]

mine = scores.loc[yours]
overall = scores.assign(risk_equivalent=scores.sample_risk, called_out=mine.called_out.notna())
columns = [*MEASURES, "utility_equivalent", "risk_equivalent", "banded_utility", "called_out"]
chapter.results.save("verdict", overall.filter(columns).rename_axis("release"))

headings = MEASURES | {"banded_utility": "Utility in bands"}
headings |= {
    "sample_risk": "As risky as a sample of",
    "utility_equivalent": "As useful as a sample of",
}
page.table(
    scores.filter(list(headings)).rename(columns=headings).rename_axis("Release"),
    "scores",
    "**Each of your files, above one release of each of our methods.** A dash means undefined, which is not the same as safe.",
    dict.fromkeys(["Copied uniques", "Near copies", "Coverage"], ".1%"),
)

# %% tags=["narrative"]
say(
    """
{% for measure, heading in measures.items() %}
{% for reason in mine.undefined | list | map(attribute=measure) | select("defined") | unique %}
- {{ heading }} is undefined. {{ reason }}
{% endfor %}
{% endfor %}
{% for file, shares in mine.unknown_shares.items() %}
{% for name, share in shares.items() %}
- In file {{ file }}, categories that the original lacks make up {{ share | percent }} of {{ title_of(name) }}.
{% endfor %}
{% endfor %}
""",
    measures=MEASURES,
    mine=mine,
    title_of=title_of,
)

# %% [markdown]
# ## Risk by target
#
# A mean over the targets can hide one that is exposed.
# “Guessing” is the score from knowing only the target's distribution, and “Yours” is the mean of your files.

# %%
targets = pd.DataFrame(
    {"release": "Yours" if name in yours else name} | target
    for name, of_file in scores.targets.items()
    for target in of_file
)
if len(targets):
    targets = targets.astype(dict.fromkeys(["tcap", "coverage", "baseline"], float))
    means = targets.groupby(["target", "release"], sort=False)[["tcap", "coverage"]].mean().round(3)
    chapter.results.save("verdict_targets", means)
    by_target = {}
    for target, guess in targets.groupby("target", sort=False).baseline.first().round(2).items():
        rows = pd.concat([means.loc[target], pd.DataFrame({"tcap": guess}, ["Guessing"])])
        by_target[title_of(target)] = rows.rename(columns=MEASURES)
    by_target = pd.concat(by_target, axis=1)
    formats = {column: ".2f" if "TCAP" in column else ".1%" for column in by_target}
    page.table(
        by_target,
        "targets",
        "**TCAP and its coverage**, for an intruder who knows {% if keys[3:] %}the first three or more of {% endif %}{{ keys | listing }}.",
        formats,
        keys=list(map(title_of, chapter.study.keys)),
    )
else:
    say("The study names no keys or no targets, so no inference was tried.")

# %% [markdown]
# ## How the answer is reached
#
# The answer at the top of this page takes your least favourable file on each count, and names the most exposed target.
# If any file is called out, or has no measure of risk, no sample stands for the risk of the set.


# %%
def least_favourable(mine):
    """The sample with the utility of your least useful file, and the risk of your riskiest."""
    useful, worth = mine.dropna(subset="utility_equivalent"), {"utility": None, "risk": None}
    if len(useful):
        worth["utility"] = useful.utility_equivalent[useful.utility.idxmin()]
    if mine.sample_risk.notna().all():
        worth["risk"] = mine.sample_risk[mine.sample_risk_fraction.idxmax()]
    return worth


def most_exposed(targets):
    """The highest TCAP of any target in any of your files, if there are targets to choose from."""
    if targets.empty or targets.target.nunique() == 1:
        return None
    known = targets[targets.release == "Yours"].dropna(subset="tcap")
    return known.loc[known.tcap.idxmax()] if len(known) else None


found = {"called": mine.called_out.dropna(), "worth": least_favourable(mine), "kept": kept}
found |= {"exposed": most_exposed(targets), "failing": failing}
found["continuous"] = [title_of(name) for name in continuous]

# %% tags=["narrative"]
chapter.verdict(
    """
{% if called | length %}
:::{admonition} Called out for copying real records
:class: danger

{% for file, reason in called.items() %}
- **File {{ file }}.** {{ reason }}
{% endfor %}

Whatever the utility below, find out why before you release anything.
:::
{% endif %}

{% if kept %}
{% set ours = kept.means.loc["outside"] %}
- **Findings.** Of {{ kept.each | length | count("finding") }}, your {% if mine | length > 1 %}average {% endif %}release keeps {{ ours.holds | number("g") }} and loses {{ ours.lost | number("g") }}{% if ours["changes in emphasis"] %}; the rest change in emphasis{% endif %}.
{% for name in ["cart", "cart-2020", "cart-rates"] if name in kept.means.index %}
  {{ "For comparison, " if loop.first else "and " if loop.last else "" }}{{ name | method }} keeps {{ kept.means.holds[name] | number("g") }}{{ "." if loop.last else "," }}
{% endfor %}
{% if kept.lost | length and mine | length > 1 %}
  In all, {{ kept.lost | length | count("finding is", "findings are") }} lost in at least one file.
{% endif %}
{% if kept.lost.hidden.any() %}
  Of those lost, {{ kept.lost.hidden.sum() }} would reveal small cells, and cannot be shown.
{% endif %}
  The analyses are rated {{ words.tally(kept.tally) }}.
{% if failing %}
  The worst-served group is {{ failing[0] }}.
{% endif %}
{% elif rated %}
- **Findings.** The original supports no finding in the study's analyses, so none could be tested.
{% else %}
- **Findings.** The study has no tables or models, so no finding was tested.
{% endif %}
{% if called | length %}
- **Copying.** {{ called | length | count("file is", "files are") }} called out above, of {{ mine | length }}.
{% elif cart.copied_uniques is known %}
- **Copying.** No file is called out: {{ words.span(mine.copied_uniques, ".1%") }} of the original's unique records are copied, against {{ cart.copied_uniques | number(".1%") }} with `cart`.
  Counting near copies, the figures are {{ words.span(mine.near_copies, ".1%") }} and {{ cart.near_copies | number(".1%") }}.
{% else %}
- **Copying.** The original has no unique records, so copying could not be checked.
{% endif %}
{% if mine.tcap.count() %}
- **Inference about individuals.** An intruder can make a claim about {{ words.span(mine.coverage, ".1%") }} of people (coverage), and is right {{ words.span(mine.tcap, ".0%") }} of the time (TCAP).
  With `cart` the figures are {{ cart.coverage | number(".1%") }} and {{ cart.tcap | number(".0%") }}.
{% if exposed is not none %}
  For {{ title_of(exposed.target) }}, your TCAP reaches {{ exposed.tcap | number(".0%") }}{% if exposed.baseline is known %}, where guessing gives {{ exposed.baseline | number(".0%") }}{% endif %}.
{% endif %}
{% else %}
- **Inference about individuals.** TCAP is undefined. {{ mine.undefined.iloc[0].tcap }}
{% endif %}
- **Sample equivalence.**
{% if worth.utility %}
  The sampling fraction with the utility of your {% if mine | length > 1 %}least useful {% endif %}file is {{ worth.utility }}.
{% else %}
  The original is too small to give samples of the same utility.
{% endif %}
{% if worth.risk %}
  The fraction with the risk of your {% if mine | length > 1 %}riskiest {% endif %}file is {{ worth.risk }}.
{% else %}
  No sample can stand for the risk, {{ "since a file is called out" if called | length else "which could not be measured in full" }}.
{% endif %}
{% if continuous %}
  Utility penalises any smoothing of {{ continuous | listing }}: in bands, your utility is {{ words.span(mine.banded_utility, ".2f") }}, against {{ cart.banded_utility }} with `cart`.
{% endif %}
""",
    mine=mine,
    cart=scores.loc["cart"],
    rated=rated,
    title_of=title_of,
    **found,
)

# %% [markdown]
# ## What this page cannot tell you
#
# - It does not certify that a release is safe. It tests copies, near copies and one kind of inference, and could miss a real record with two values changed. See {doc}`/book/guide/safety`.
# - It has no holdout, so it cannot test whether a release shows who was in the original. `replication score` can, {ref}`given one <holdout>`.
# - Each file is scored alone. Releasing several together is riskier.
# - Only the study's analyses are rated. A release that keeps these findings may lose others.
