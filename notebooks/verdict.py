# ---
# jupyter:
#   replication:
#     needs: [judged]
#     opens: true
#     reads: [papers/*, own_analyses]
# ---

# %% [markdown]
# # The verdict on your synthetic data
#
# This page judges the files that you gave with `--synthetic`, or `cart-rates` if you gave none.
# Files that were given no method's name are called `outside` in the rest of the book.
# Each result stands beside the book's own methods on the same data: `cart` follows the defaults of synthpop for R, `cart-2020`, if it was run, follows the 2020 paper, and `cart-rates` is this book's synthesiser.
# Two controls set the scale: `bootstrap` resamples real records, and `independent` destroys every association.

# %%
import numpy as np
import pandas as pd

from replication import FATES, SMALLEST_SHOWN, Chapter, defaults, plots, say, severity_tally

# %% tags=["parameters"]
m = defaults.m  # releases of each method; only the first of ours is scored here
beside = ["cart-rates", "bootstrap", "independent"]  # scored beside yours and cart's
listed = 6  # the most findings, groups, variables and rules that are listed
tables = 150  # the most tables of each size that stand in, if the study gives no finding

# %%
chapter = Chapter.open("verdict", globals())
page, original, title_of = chapter.page, chapter.population, chapter.study.title_of
ratings, findings = chapter.results.read("ratings"), chapter.results.read("findings")
given, own = chapter.run.outside, chapter.has("own")
judged = list(given) or ["cart-rates"]
YOURS = {"outside": "Yours"}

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
methods = [*judged, "cart", "cart-2020", *beside]
counted = comparable(findings, methods) if len(findings) else findings
kept = None
if len(counted):
    paper = counted.paper.map(ratings.groupby("paper").paper_title.first()) + ", "
    counted["analysis"] = paper.mask(counted.paper == "own_analyses", "") + counted.exhibit
    each = worst_first(counted[counted.method.isin(judged)])
    lost = each[each.lost > 0]
    tally = severity_tally(ratings.assign(both=ratings.paper + ratings.exhibit), "both")
    kept = {"each": each, "lost": lost, "means": in_average_release(counted).round(1)}
    kept["tally"] = tally.xs("single", level="imputation")
    losses = lost.loc[~lost.hidden, ["sentence", "analysis", "role", "lost"]]
    losses = losses.set_axis(["Finding", "Analysis", "Role", "Files that lose it"], axis=1)
    if len(judged) > 1:
        by_method = (
            (counted.fate == "lost").groupby([counted[n] for n in ["method", *FINDING]]).sum()
        )
        by_method = {f"Files of {name} that lose it": by_method[name] for name in judged}
        losses = losses.iloc[:, :-1].join(pd.DataFrame(by_method))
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
            front=own,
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
    groups = worst_served(about[about.method.isin(judged)])[:listed]
    failing = groups.group[groups.failed > 0].tolist()
    retained = about.pivot_table("retention", FINDING, "method", sort=False)
    retained = retained.drop(columns="independent", errors="ignore")
    served = pd.DataFrame({"Analysis": groups.analysis, "Records": groups.group_size.astype(int)})
    served = served.join(retained.rename(columns=YOURS))
    served.index = groups.group.str.strip("“”").rename("Group")
    page.table(
        served,
        "groups",
        "{% if own %}**The worst-served groups.** {% endif %}**How much of the gap survives**, in each group's worst finding. 100% is the original, and a negative share is a reversal. "
        "{% if not failing %}All that can be shown hold in your data, so these groups are only the least exact.{% endif %}",
        ".0%",
        front=own,
        failing=failing,
        own=own,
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
files, made_by = {}, {}
for method, paths in given.items():
    for place, release in enumerate(chapter.releases(method, m)):
        name = f"{'' if method == 'outside' else method} {place + 1}: {paths[place].name}".strip()
        files[name], made_by[name] = original.of(release), method
rated = set(ratings.get("method", []))
for method in ["cart", *beside, *([] if given else judged)]:
    draws = m if method in {*rated, *judged} else 1  # asking for m reuses other chapters' releases
    files[method], made_by[method] = original.of(chapter.releases(method, draws)[0]), method
made_by = pd.Series(made_by)
yours = made_by.index[made_by.isin(judged)]
compared = pd.concat([made_by[yours], made_by[made_by.isin(["cart", "bootstrap"])]])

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
# “Guessing” is the score from knowing only the target's distribution, and a method's row is the mean of its files.

# %%
targets = pd.DataFrame(
    {"release": YOURS.get(made_by[name], made_by[name])} | target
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

# %% [markdown] tags=["own"]
# ## Impossible records
#
# These are counted as `replication score` counts them, with any `rules` and `[computed]` variables in {doc}`the study file </book/guide/study-file>`.
# Only what the table lists is tested, so add a rule for whatever else cannot happen.


# %% tags=["own"]
def in_words(shares, sizes):
    """The highest share of any of these files. A small count could be that of the original."""
    counts = chapter.safe((shares * sizes).round())
    if not counts.max() > 0 and counts.isna().any():
        return f"under {SMALLEST_SHOWN} records"
    return f"{float(f'{100 * (counts / sizes).max():.3g}'):g}%"


impossible = pd.DataFrame()
if own:
    broken = pd.DataFrame(list(scores.impossible), scores.index)
    broken = broken[broken.loc[yours].max().sort_values(ascending=False, kind="stable").index]
    broken.insert(0, "Any of these", scores.impossible_records.astype(float))
    sizes = pd.Series({name: len(file) for name, file in files.items()})
    impossible = pd.DataFrame(
        {
            method: {rule: in_words(shares, sizes[rows.index]) for rule, shares in rows.items()}
            for method, rows in broken.groupby(made_by, sort=False)
        }
    ).rename_axis("Test")
    caption = "**Impossible records**, in each method's worst file. Our synthesisers are made to obey the study's rules, and `bootstrap` shows how often the original itself fails a test."
    shown = impossible.rename(columns=YOURS)
    page.table(shown[: listed + 1], "impossible", caption, front=own)
    if len(shown[listed + 1 :]):
        page.table(shown[listed + 1 :], "more-impossible", "**The other tests.**", fold=True)

# %% [markdown] tags=["own"]
# ## The worst-kept variables
#
# Each variable is put in bins, as on {doc}`the page that draws them </notebooks/variables>`, and crossed with up to twelve others.
# The share that is *misplaced* is the share of a release's records that would have to move to another cell to match the original.
# Some are misplaced by chance, so variables are ranked by how far a method exceeds `bootstrap`.
# That needs at least 200 records.
# If no finding names a group, each bin of at least 100 records is ranked in the same way, by the other variables of the people in it.


# %% tags=["own"]
def misplaced(counts):
    """Of each file after the first, along the last axis. Counts are rounded, to give none away."""
    counts = np.round(counts / SMALLEST_SHOWN)
    shares = counts / counts.sum(axis=-1, keepdims=True).clip(1)
    return np.maximum(shares[0] - shares[1:], 0).sum(axis=-1)


def crossed(one, other):
    """A table of two variables' bins for each file."""
    shape = len(one.names) + 1, len(other.names) + 1
    cells = (a * shape[1] + b for a, b in zip(one.codes, other.codes, strict=True))
    return np.array([np.bincount(each, minlength=np.prod(shape)).reshape(shape) for each in cells])


def worst_kept(rows, methods, judged):
    """The mean of each method's files, with the rows in order of the most excess over noise."""
    table = pd.DataFrame(rows, methods).groupby(level=0, sort=False).mean().T
    excess = table[judged].max(axis=1) - table.get("bootstrap", 0)
    return table.loc[excess.sort_values(ascending=False, kind="stable").index]


if own and len(chapter.study.variables) > 1 and len(original) >= 200:
    most = int(np.clip((len(original) / 50) ** 0.5, 3, 15))
    releases = [files[name] for name in compared.index]
    bins = {name: original.bins(name, releases, most) for name in chapter.study.variables}
    in_pairs, in_groups = {}, {}
    for name, one in bins.items():
        others = [bins[other] for other in bins if other != name]
        pairs = [crossed(one, other) for other in others[:: -(-len(others) // 12)]]
        in_pairs[name] = np.mean([misplaced(pair.reshape(len(pair), -1)) for pair in pairs], axis=0)
        within, sizes = np.mean(list(map(misplaced, pairs)), axis=0), one.counts()[0]
        for place, label in enumerate(one.names):
            if sizes[place] >= 100:
                in_groups[f"{title_of(name)}: {label}"] = within[:, place]

    captions = {
        "variable": "**The worst-kept variables:** the share of records that is misplaced, in tables of each with other variables.",
        "group": "**The worst-kept groups:** the share of each group that is misplaced in the other variables.",
    }
    for kind, rows in {"variable": in_pairs, "group": {} if len(about) else in_groups}.items():
        if rows:
            table = worst_kept(rows, compared.to_numpy(), judged)[:listed].rename(index=title_of)
            table = table.rename(columns=YOURS).rename_axis(kind.capitalize()).round(3)
            caption = captions[kind] + " `bootstrap` shows what chance alone does."
            page.table(table, f"worst-{kind}s", caption, ".1%", front=True)

# %% [markdown] tags=["own"]
# ## If the study gives no finding
#
# Tables of two and of three variables then stand in for its analyses, spread evenly over all that there are.
# The original alone chooses each table's clearest contrast, which counts if its $|z|$ is at least 4, and holds if a release keeps from 2/3 to 3/2 of it.
# In two ways that is a log odds ratio, and in three it is an *interaction*: the difference between two such ratios.
#
# No method is told which contrasts are tested, but some look for the same things.
# `cart-rates` is raked to every pair of variables, as some other tools are, so two-way tables flatter it.
# It also searches for strong interactions, so even the three-way test is not wholly new to it.
# Neither test shows that a model, or a finding about a small group, would survive.

# %% tags=["own"]
unfitted = {}
for ways, noun in {3: "three-way interactions", 2: "two-way associations"}.items():
    if own and not kept:
        held = {name: original.contrasts_kept(files[name], ways, tables) for name in compared.index}
        if len(held := pd.DataFrame(held)):
            unfitted[noun] = len(held), held.mean().groupby(compared, sort=False).mean()
if unfitted:
    table = pd.DataFrame({noun.capitalize(): shares for noun, (_, shares) in unfitted.items()})
    chapter.results.save("verdict_contrasts", table.rename_axis("method"))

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


def most_exposed(targets, method="Yours"):
    """The highest TCAP of any target in any of your files, if there are targets to choose from."""
    if targets.empty or targets.target.nunique() == 1:
        return None
    known = targets[targets.release == method].dropna(subset="tcap")
    return known.loc[known.tcap.idxmax()] if len(known) else None


sides = {}
for method, rows in scores.loc[compared.index].groupby(compared, sort=False):
    exposed = most_exposed(targets, YOURS.get(method, method))
    sides[method] = {"scores": rows, "worth": least_favourable(rows), "exposed": exposed}
found = {"called": mine.called_out.dropna(), "kept": kept, "failing": failing} | sides[judged[0]]
found |= {"sides": sides, "unfitted": unfitted, "impossible": impossible}
found["continuous"] = [title_of(name) for name in continuous]
IN_PLAIN_WORDS = {
    "copied_uniques": "Unique real records that are copied",
    "near_copies": "Counting near copies too",
    "coverage": "People about whom an intruder can make a claim",
    "tcap": "How often that claim is right (TCAP)",
    "utility": "Utility, where 1 is the original",
    "banded_utility": "Utility, with numbers in bands",
}

# %% tags=["narrative"]
chapter.verdict(
    """
{% if own %}
**{{ study.title }}:** {{ size | count("record") }} of {{ study.columns | length | count("variable") }}.
{% if given %}
We judge {% filter listing %}
{% for name, paths in given.items() %}
{{ paths | length | count("file") }} of {{ name | method }}
{% endfor %}
{% endfilter %}.
{% else %}
You gave no synthetic data, so “your release” is one that this build made with its default synthesiser, `cart-rates`.
It lacks the blurring of rare values that `replication synthesise` adds, so judge that command's files before you hand them out.
{% endif %}
{% endif %}

{% if called | length %}
:::{admonition} Called out for copying real records
:class: danger

{% for file, reason in called.items() %}
- **File {{ file }}.** {{ reason }}
{% endfor %}

Whatever the utility below, find out why before you release anything.
:::
{% endif %}

{% if judged | length > 1 %}
{% macro row(heading) %}| {{ heading }} |{% for name, it in sides.items() %} {{ caller(name, it) }} |{% endfor %}{% endmacro %}
{% call(name, it) row("Measure") %}{{ name | method }}{% endcall %}{{ "" }}
|---|{% for name in sides %}--:|{% endfor %}{{ "" }}
{% for fate in ["holds", "lost"] if kept %}
| Of {{ kept.each | length | count("finding") }}, the average file {{ "keeps" if fate == "holds" else "loses" }} |{% for name in sides %} {{ kept.means[fate].get(name) | number("g") }} |{% endfor %}{{ "" }}
{% endfor %}
{% for noun, (n, shares) in unfitted.items() %}
| Of {{ n }} clear {{ noun }}, the share that holds |{% for name in sides %} {{ shares[name] | number(".0%") }} |{% endfor %}{{ "" }}
{% endfor %}
{% if impossible | length %}
{% call(name, it) row("Impossible records") %}{{ impossible[name].iloc[0] }}{% endcall %}{{ "" }}
{% endif %}
{% for measure, heading in headings.items() if measure in mine %}
{% call(name, it) row(heading) %}{{ words.span(it.scores[measure], ".2f" if "utility" in measure else ".1%") }}{% endcall %}{{ "" }}
{% endfor %}
{% if sides.values() | map(attribute="exposed") | reject("none") | list | length %}
{% call(name, it) row("The most exposed target") %}{% if it.exposed is none %}undefined{% else %}{{ title_of(it.exposed.target) }}, {{ it.exposed.tcap | number(".0%") }}{% endif %}{% endcall %}{{ "" }}
{% endif %}
{% call(name, it) row("As useful as a real sample of") %}{{ it.worth.utility }}{% endcall %}{{ "" }}
{% call(name, it) row("As risky as a real sample of") %}{{ it.worth.risk }}{% endcall %}{{ "" }}

`cart` is the standard synthesiser{% if "bootstrap" in sides %}, and `bootstrap` only resamples the real records{% endif %}.
A range covers a method's files, and undefined is not the same as safe.
{% if not kept and not unfitted %}
The original gives no finding to test.
{% endif %}
{% if kept and kept.lost.hidden.any() %}Of the findings lost, {{ kept.lost.hidden.sum() }} would reveal small cells, and cannot be shown.{% endif %}

{% else %}
{% if kept %}
{% set ours = kept.means.loc[judged[0]] %}
- **Findings.** Of {{ kept.each | length | count("finding") }}, your {% if mine | length > 1 or not given %}average {% endif %}release keeps {{ ours.holds | number("g") }} and loses {{ ours.lost | number("g") }}{% if ours["changes in emphasis"] %}; the rest change in emphasis{% endif %}.
{% for name in ["cart", "cart-2020", "cart-rates"] if name in kept.means.index and name not in judged %}
  {{ "For comparison, " if loop.first else "and " if loop.last else "" }}{{ name | method }} keeps {{ kept.means.holds[name] | number("g") }}{{ "." if loop.last else "," }}
{% endfor %}
{% if kept.lost | length and mine | length > 1 %}
  In all, {{ kept.lost | length | count("finding is", "findings are") }} lost in at least one file.
{% endif %}
{% if kept.lost.hidden.any() %}
  Of those lost, {{ kept.lost.hidden.sum() }} would reveal small cells, and cannot be shown.
{% endif %}
  The analyses are rated {{ words.tally(kept.tally.loc[judged[0]]) }}.
{% if failing %}
  The worst-served group is {{ failing[0] }}.
{% endif %}
{% elif rated %}
- **Findings.** The original supports no finding in the study's analyses, so none could be tested.
{% else %}
- **Findings.** The study has no tables or models, so no finding was tested.
{% endif %}
{% for noun, (n, shares) in unfitted.items() %}
  Of {{ n }} clear {{ noun }} in the original, the share that holds is {{ words.by_method(shares, ".0%") }}.
{% endfor %}
{% if impossible | length %}
- **Impossible records.** In your {% if mine | length > 1 %}worst {% endif %}file, {{ impossible[judged[0]].iloc[0] }} fail a test in the table below.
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
{% endif %}

{% if unfitted %}
With no finding of your own to test, these contrasts stand in.
No method was told which they are, but `cart-rates` is fitted to every pair of variables and seeks strong interactions, and other tools may be too.
{% endif %}
""",
    own=own,
    given=given,
    judged=judged,
    study=chapter.study,
    size=len(original),
    headings=IN_PLAIN_WORDS,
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
