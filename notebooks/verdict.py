# ---
# jupyter:
#   replication:
#     needs: [outside]
#     opens: true
#     reads: [papers/*, own_analyses]
#     quick: {m: 3}
# ---

# %% [markdown]
# # The verdict on your synthetic data
#
# This page judges the files that you gave with `--synthetic`, as draws of one method, which the rest of the book calls `outside`.
# Each result stands beside the book's own methods on the same data: `cart` follows the defaults of synthpop for R, `cart-2020` follows the 2020 paper, and `cart-rates` is this book's synthesiser.
# Two controls set the scale: `bootstrap` resamples real records, and `independent` destroys every association.

# %% tags=["parameters"]
data = None
study = None
synthetic = []
seed = 1991
quick = False
build = "_build"
m = 10  # releases of each method; only the first of ours is scored here
beside = ["cart-rates", "bootstrap", "independent"]  # scored beside yours and cart's
listed = 6  # the most findings, and groups, that are listed

# %% tags=["hide-input"]
from pathlib import Path

import pandas as pd

from replication.chapters import Chapter, count, listing, number, say, text
from replication.estimation.study_tables import MOST_VALUES
from replication.narration.grid import fate_bars, rating_tally, tally_in_words
from replication.narration.scores import riskiest_sample, sample_risk
from replication.rating.severity import FATES, HOLDS, LOST
from replication.reading.releases import unknown_shares
from replication.reading.study import SMALLEST_SHOWN
from replication.scoring import (
    cart_copies,
    sample_curves,
    score_copying,
    score_release,
    with_equivalence,
)
from replication.scoring.copying import BANDS
from replication.scoring.equivalence import percent
from replication.scoring.release import joined
from replication.scoring.rounding import in_bands

chapter = Chapter("verdict", data, study, synthetic, seed, quick, build)
people, title_of = chapter.people, chapter.study.title_of
ratings, findings = chapter.read("ratings"), chapter.read("findings")
rated = list(ratings.method.unique()) if len(ratings) else []

yours = [f"{place}: {Path(file).name}" for place, file in enumerate(synthetic, start=1)]
files = dict(zip(yours, chapter.releases("outside", m), strict=True))
for method in ["cart", *beside]:  # asking for m reuses the releases that were rated
    files[method] = chapter.releases(method, m if method in rated else 1)[0]

curves = chapter.cached(sample_curves, people, chapter.study)


def scored(file):
    by_chance = chapter.cached(cart_copies, people, chapter.study, len(file))
    result = joined(
        chapter.cached(score_release, people, file, chapter.study),
        score_copying(people, file, chapter.study, by_chance),
    )
    return with_equivalence(result, curves)


scores = {name: scored(file) for name, file in files.items()}
MEASURES = ["copied_uniques", "near_copies", "tcap", "coverage", "utility"]
overall = pd.DataFrame(scores).T.rename_axis("release")
overall = overall[[*MEASURES, "utility_equivalent", "risk_equivalent"]]
overall["risk_equivalent"] = [sample_risk(result) for result in scores.values()]
overall = overall.astype(dict.fromkeys(MEASURES, float)).round({"tcap": 3})

continuous = [name for name in chapter.study.numeric if people[name].nunique() > MOST_VALUES]


def banded(file):
    return file.assign(
        **{name: in_bands(file[name], people[name], chapter.study, BANDS) for name in continuous}
    )


if continuous:
    overall["banded_utility"] = [
        chapter.cached(score_release, banded(people), banded(file), chapter.study)["utility"]
        for file in files.values()
    ]

by_cart = scores["cart"]["copied_uniques"]
reasons = {name: scores[name]["called_out"] for name in yours}
overall["called_out"] = pd.Series(reasons).map(bool)
chapter.save("verdict", overall.reset_index())


def span(measure, spec):
    """The range of a measure over your files."""
    ends = overall.loc[yours, measure].agg(["min", "max"])
    return " to ".join(dict.fromkeys(number(end, spec) for end in ends))


# %% [markdown]
# ## Findings kept and lost

# %% tags=["narrative"]
FINDING = ["paper", "exhibit", "finding"]
counted = findings
if len(findings):
    counted = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    counted = counted[counted.method.isin(["outside", "cart", "cart-2020", *beside])]
    # A method that only some chapters ran has fewer findings to keep, so it is no comparison.
    covered = counted.drop_duplicates([*FINDING, "method"]).method.value_counts()
    counted = counted[counted.method.map(covered) == covered.max()]

if counted.empty:
    kept = (
        "The original supports no finding in the study's analyses, so none could be tested."
        if len(ratings)
        else "The study has no tables or models, so no finding was tested."
    )
    say(f"{kept} {{doc}}`/book/guide/study-file` shows how to add analyses and findings.")
else:
    mine = counted[counted.method == "outside"]
    each = mine.assign(lost=mine.fate == LOST).groupby(FINDING, sort=False)
    each = each.agg(
        **{name: (name, "first") for name in ("sentence", "role", "hidden")},
        lost=("lost", "sum"),
        retention=("retention", "mean"),
    )
    per_release = counted.groupby(["method", "release"]).fate.value_counts().unstack(fill_value=0)
    means = per_release.reindex(columns=FATES, fill_value=0).groupby("method").mean()
    means = means.map(lambda n: f"{round(n, 1):g}" if n else "none")
    kept = (
        f"Of {count(len(each), 'finding')}, {'your average' if yours[1:] else 'your'} release keeps "
        f"{means[HOLDS]['outside']} and loses {means[LOST]['outside']}"
        + "; the rest change in emphasis" * (not mine.fate.isin([HOLDS, LOST]).all())
        + "."
    )
    if others := [
        method for method in ("cart", "cart-2020", "cart-rates") if method in means.index
    ]:
        kept += f" For comparison, {listing(f'`{o}` keeps {means[HOLDS][o]}' for o in others)}."
    losses = each[each.lost > 0]
    if losses.hidden.any():
        kept += f" Of the findings lost in any release, {losses.hidden.sum()} would reveal small cells, and cannot be shown."
    analyses = ratings.assign(analysis=ratings.paper + ratings.exhibit)
    tally = rating_tally(analyses, "analysis").loc["outside", "single"]
    kept += f" The analyses are rated {tally_in_words(tally)}."

    details = "/notebooks/summary" if chapter.has("sar1991") else "/notebooks/own_analyses"
    say(
        "A finding is a conclusion that the original supports, such as one group having a higher "
        "rate than another. It *holds* if a release keeps about the same gap, and is *lost* if the "
        "gap largely vanishes or is reversed; {doc}`the methods page </notebooks/methods>` has the rule. "
        f"Whatever `bootstrap` loses is lost to noise. {{doc}}`The ratings <{details}>` have the detail."
    )
    chapter.figure(
        fate_bars(counted),
        "fates",
        "**The fate of the findings** in a single release, averaged over each method's releases.",
        "A bar for each method, divided into findings that hold, change in emphasis and are lost.",
    )
    shown = losses[~losses.hidden].sort_values(
        ["role", "lost", "retention"], ascending=[True, False, True]
    )
    paper_title = ratings.groupby("paper").paper_title.first()
    items = [
        f"- {text(row.sentence)} ("
        + f"{text(paper_title[row.paper])}, " * (row.paper != "own_analyses")
        + f"{text(row.exhibit)}; {row.role}"
        + f"; lost in {row.lost} of {len(yours)} releases" * bool(yours[1:])
        + ".)"
        for row in shown.reset_index().itertuples()
    ]
    if items:
        say("From your data, an analyst would no longer conclude:\n\n" + "\n".join(items[:listed]))
    if more := items[listed:]:
        say(
            f":::{{dropdown}} {count(len(more), 'more loss', 'more losses')}\n"
            + "\n".join(more)
            + "\n:::"
        )
    if each.hidden.any():
        say(
            f"Some findings would reveal cells of fewer than {SMALLEST_SHOWN} original records, so "
            f"they are counted but never shown: {each.hidden.sum()} in all, of which your data lose "
            f"{losses.hidden.sum() or 'none'}{' at least once' * bool(yours[1:] and losses.hidden.any())}."
        )

# %% tags=["narrative"]
served = ""
about = counted[counted.group_size.notna()] if len(counted) else counted
if len(about):
    about = about.fillna({"retention": 0})  # the release gave no estimate
    mine = about[about.method == "outside"]
    groups = (
        mine.assign(lost=mine.fate == LOST, failed=mine.fate != HOLDS, gap=abs(mine.retention - 1))
        .groupby([*FINDING, "group", "group_size"], sort=False)[["lost", "failed", "gap"]]
        .mean()
        .sort_values(["lost", "failed", "gap"], ascending=False)
        .reset_index(["group", "group_size"])
        .drop_duplicates("group")[:listed]
    )
    retained = about.groupby([*FINDING, "method"], sort=False).retention.mean().unstack()
    table = pd.DataFrame(
        {
            "Group": groups.group.str.strip("“”"),
            "Analysis": [
                f"{paper_title[paper]}, " * (paper != "own_analyses") + exhibit
                for paper, exhibit, _ in groups.index
            ],
            "Records": groups.group_size.astype(int),
        }
    ).join(retained[[name for name in about.method.unique() if name != "independent"]])
    say(
        "## The worst-served groups\n\n"
        "Each finding in a table is filed under the group that it names, or the smaller of two. "
        + "All that can be shown hold in your data, so these groups are only the least exact."
        * (not groups.failed.any())
    )
    chapter.table(
        table.rename(columns={"outside": "Yours"}).reset_index(drop=True),
        "groups",
        "**How much of the gap survives**, in each group's worst finding. "
        "100% is the original, and a negative share is a reversal.",
        ".0%",
    )
    if groups.failed.any():
        served = f" The worst-served group is {text(groups.group.iloc[0])}."

# %% [markdown]
# ## Risk and utility

# %% tags=["narrative"]
COLUMNS = {
    "copied_uniques": "Copied uniques",
    "near_copies": "Near copies",
    "tcap": "TCAP",
    "coverage": "Coverage",
    "utility": "Utility",
    "banded_utility": "Utility in bands",
    "risk_equivalent": "As risky as a sample of",
    "utility_equivalent": "As useful as a sample of",
}
chapter.table(
    overall.filter(list(COLUMNS)).rename(columns=COLUMNS).rename_axis("Release"),
    "scores",
    "**Each of your files, above one release of each of our methods.**",
    {
        "Copied uniques": ".1%",
        "Near copies": ".1%",
        "TCAP": ".3f",
        "Coverage": ".1%",
        "Utility": ".3f",
        "Utility in bands": ".3f",
    },
)
undefined = {
    f"{COLUMNS[measure]}: {reason}": None
    for name in yours
    for measure, reason in scores[name]["undefined"].items()
    if measure in MEASURES
}
say(
    """
- **Copied uniques** is the share of the original's unique records that appear in the release at least once. **Near copies** compares numbers in bands, and lets any one variable differ. Any synthesiser matches some by chance, so a file is called out when it is far above `cart`; {doc}`/book/methods/measures` has the rule.
- **TCAP** is how often an intruder is right, when every released record with a person's keys has the same value of a target. **Coverage** is the share of people for whom that happens, so a high TCAP matters less if its coverage is low.
- **Utility** is the mean agreement of one-way tables, two-way tables and any models, where 1 is the original. It can be high while findings about small groups are lost.
- **Sample equivalence** gives the random samples of the real records that have the same risk and the same utility. The risk is that of TCAP or of copied uniques, whichever is the larger, and is not given for a file that is called out. By these measures, a release does better than sampling if the useful sample is the larger.
"""
)
if continuous:
    say(
        f"Utility compares exact values of {listing(text(title_of(name)) for name in continuous)}, "
        "so it rewards copying them and penalises smoothing. **Utility in bands** first cuts each "
        "into twentieths, and is the fairer comparison."
    )
for name in yours:
    if unknown := unknown_shares(files[name], people):
        shares = listing(f"{percent(share)} of {text(title_of(v))}" for v, share in unknown.items())
        say(
            f"In {text(name.partition(': ')[2])}, categories that the original lacks make up {shares}."
        )
if undefined:
    say("A dash means undefined, which is not the same as safe. " + " ".join(map(text, undefined)))

# %% tags=["narrative"]
targets = pd.DataFrame(
    {"release": "Yours" if name in yours else name} | target
    for name, result in scores.items()
    for target in result["targets"]
)
if len(targets):
    targets = targets.astype(dict.fromkeys(["tcap", "coverage", "baseline"], float))
    by_target = targets.groupby(["target", "release"], sort=False)[["tcap", "coverage"]].mean()
    by_target = by_target.round(3)
    guess = targets.groupby("target", sort=False).baseline.first().round(2)
    table = pd.concat(
        {
            title_of(target): pd.concat(
                [by_target.loc[target], pd.DataFrame({"tcap": baseline}, ["Guessing"])]
            ).rename(columns=COLUMNS)
            for target, baseline in guess.items()
        },
        axis=1,
    )
    say("## Risk by target")
    chapter.table(
        table,
        "targets",
        "**TCAP and its coverage**, for an intruder who knows "
        f"{'the first three or more of ' * (len(chapter.study.keys) > 3)}"
        f"{listing(text(title_of(key)) for key in chapter.study.keys)}. “Guessing” is the score from "
        "knowing only the target's distribution."
        + " Yours is the mean of your files."
        * bool(yours[1:]),
        {column: ".2f" if column[1] == "TCAP" else ".1%" for column in table},
    )
    chapter.save("verdict_targets", by_target.reset_index())

# %% tags=["narrative"]
parts = []
if called := [name for name in yours if reasons[name]]:
    items = "\n".join(
        f"- **{text(name.partition(': ')[2])}**: {text(reasons[name])}" for name in called
    )
    parts.append(
        f":::{{admonition}} Called out for copying real records\n:class: danger\n\n{items}\n\n"
        "Whatever the utility below, find out why before you release "
        f"{'these files' if called[1:] else 'this file'}.\n:::"
    )
    copying = f"{len(called)} of your {count(len(yours), 'file')} {'are' if called[1:] else 'is'} called out above."
elif by_cart is None:
    copying = "The original has no unique records, so copying could not be checked."
else:
    copying = (
        f"No file is called out: {span('copied_uniques', '.1%')} of the original's unique records "
        f"are copied, against {by_cart:.1%} with `cart`. Counting near copies, the figures are "
        f"{span('near_copies', '.1%')} and {overall.near_copies['cart']:.1%}."
    )

if overall.tcap[yours].notna().any():
    risk = (
        f"An intruder can make a claim about {span('coverage', '.1%')} of people (coverage), and is "
        f"right {span('tcap', '.0%')} of the time (TCAP). With `cart` the figures are "
        f"{number(overall.coverage['cart'], '.1%')} and {number(overall.tcap['cart'], '.0%')}."
    )
else:
    risk = f"TCAP is undefined. {scores[yours[0]]['undefined']['tcap']}"


def equivalent(measure, pick, by):
    """Your least favourable file's equivalent sample, in words."""
    known = [name for name in yours if scores[name][f"{measure}_equivalent"]]
    if not known:
        return []
    size = overall.loc[pick(known, key=lambda name: by(scores[name])), f"{measure}_equivalent"]
    return [f"the {measure} of a sample {'of ' * size[0].isdigit()}{size}"]


worth = equivalent("utility", min, lambda result: result["utility"])
if not called:
    worth += equivalent("risk", max, riskiest_sample)
worth = (
    f"{'At their worst, your files have' if yours[1:] else 'Your file has'} {listing(worth)}."
    if worth
    else "The original is too small to give samples to compare with."
)
if continuous:
    worth += (
        f" That penalises any smoothing of {listing(text(title_of(name)) for name in continuous)}: "
        f"in bands, your utility is {span('banded_utility', '.2f')}, against "
        f"{number(overall.banded_utility['cart'])} with `cart`."
    )
parts.append(
    f"""
- **Findings.** {kept}{served}
- **Copying.** {copying}
- **Inference about individuals.** {risk}
- **Sample equivalence.** {worth}
"""
)
chapter.verdict("\n".join(parts))

# %% [markdown]
# ## What this page cannot tell you
#
# - It does not certify that a release is safe. It tests copies, near copies and one kind of inference, and could miss a real record with two values changed. See {doc}`/book/guide/safety`.
# - Each file is scored alone. Releasing several together is riskier.
# - Only the study's analyses are rated. A release that keeps these findings may lose others.
