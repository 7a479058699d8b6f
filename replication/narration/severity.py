"""What happened to each finding, in plain words, written from the tables that rated it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from replication.narration.prose import count, listing, number, text
from replication.rating.assessment import Assessment
from replication.rating.severity import (
    CHANGES,
    FATES,
    HOLDS,
    LOST,
    NO_EFFECT,
    NOT_ESTIMABLE,
    NOT_RATED,
    NOT_TRUE,
    RATINGS,
    TOO_WEAK,
    average,
    worst,
)

NOISE, NO_ASSOCIATION = "bootstrap", "independent"
GLOSSES = {"cart-2020": ", the 2020 paper's synthesiser", "cart-rates": ", this book's synthesiser"}
VERBS = {
    HOLDS: (HOLDS, "hold"),
    CHANGES: (CHANGES, "change in emphasis"),
    LOST: ("is lost", "are lost"),
}
HEADINGS = {
    LOST: "An analyst would no longer conclude:",
    CHANGES: "An analyst would still conclude, but with a different emphasis:",
    HOLDS: "An analyst would still conclude:",
    TOO_WEAK: "Not counted, because the evidence in the original data is too weak:",
    NOT_TRUE: "Not counted, because the original data show the opposite:",
    NOT_ESTIMABLE: "Not counted, because the original data give no estimate:",
}


def verdict(assessment: Assessment, methods: Sequence[str]) -> str:
    """The answer over all exhibits: the first method in detail, then the others."""
    ratings, lead = assessment.ratings, methods[0]
    found = pooled(assessment.findings, lead)
    counted = found[found.fate.isin(FATES)]
    if counted.empty:
        return "**Not rated.** The original data support no finding at the 95% level."
    single = ratings[(ratings.method == lead) & (ratings.imputation == "single")]
    hardest = single[single.severity == worst(single.severity)].nlargest(1, "lost_headline").iloc[0]
    fates = counted.fate.value_counts().reindex(FATES, fill_value=0)
    lines = [
        f"**{_rating(ratings, lead, gloss=True)}**",
        f"Of the {count(len(counted), 'finding')} that the original data support, "
        + listing(f"{n} {VERBS[fate][n > 1]}" for fate, n in fates.items() if n)
        + (" when the releases are pooled." if hardest.releases > 1 else "."),
    ]
    if len(single) == 1:
        lines.append(f"{_lost_headline(hardest).capitalize()}.")
    elif hardest.severity != NO_EFFECT or hardest.lost_headline:
        name = f"{text(hardest.exhibit)} ({hardest.severity})"
        lines.append(f"The worst exhibit is {name}, where {_lost_headline(hardest)}.")
    losses = counted[(counted.fate == LOST) & ~counted.hidden]
    if len(losses):
        loss = losses.sort_values(["role", "retention"]).iloc[0]
        lines.append(f"An analyst would no longer conclude: *{text(loss.sentence)}*")
    others = [_rating(ratings, method, gloss=True) for method in methods[1:]]
    return "\n".join([*lines, "", *others, _controls(ratings, methods)])


def narrative(
    assessment: Assessment, exhibit: str, methods: Sequence[str], simulated: bool, brief: bool
) -> str:
    """One exhibit's ratings, then its findings by fate. `brief` folds the supporting ones away."""
    ratings = assessment.ratings[assessment.ratings.exhibit == exhibit]
    findings = assessment.findings[assessment.findings.exhibit == exhibit]
    single = ratings[ratings.imputation == "single"].set_index("method")
    if single.counted.any():
        lines = [*(_rating(ratings, method) for method in methods), _controls(ratings, methods)]
    else:
        lines = [f"{text(exhibit)} is **not rated**: the original data support no finding in it."]
    lines += [
        f"For {method_name(method)}, {row.estimated} of {count(row.releases, 'release')} could be "
        f"estimated in full ({text(row.why)})."
        for method, row in single[single.why != ""].iterrows()
        if method in methods
    ]
    found = pooled(findings, methods[0])
    folded = (found.role != "headline") & brief
    origin = "the simulated original" if simulated else "the original data"
    shown, more = (_by_fate(found[part], findings, methods, origin) for part in (~folded, folded))
    title = f"{text(exhibit)}: {count(folded.sum(), 'supporting finding')}"
    dropdown = f":::{{dropdown}} {title}\n{more}\n:::" if more else ""
    return "\n\n".join(["\n".join(lines), shown, dropdown])


def harm_or_noise(findings: pd.DataFrame, methods: Sequence[str]) -> str:
    """Whether the findings that the first method fails to keep are ones that resampling keeps."""
    singles = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    if NOISE not in set(singles.method) - {methods[0]}:
        return ""
    held = (singles.fate == HOLDS).groupby([singles.exhibit, singles.finding, singles.method])
    keeps = held.mean().unstack() > 0.5
    lead, failing = method_name(methods[0]), keeps[~keeps[methods[0]]]
    opening = "Say that a method keeps a finding if it holds in most of its single releases."
    if failing.empty:
        return f"{opening} Then {lead} keeps every counted finding."
    harmed = failing[failing[NOISE]]
    lines = [
        opening,
        f"Then {lead} fails to keep {len(failing)} of {count(len(keeps), 'finding')}.",
    ]
    if harmed.empty:
        return "\n".join(
            [*lines, "Resampling does no better on any of these, so noise may be all."]
        )
    lines.append(
        f"Resampling keeps {len(harmed)} of these, so there the damage is more than noise."
    )
    lines += [
        f"With {method_name(other)}, {harmed[other].sum()} of the {len(harmed)} would be kept."
        for other in methods[1:]
    ]
    return "\n".join(lines)


def pooled(findings: pd.DataFrame, method: str) -> pd.DataFrame:
    """Each finding once: in a method's releases pooled, or in its only release."""
    return findings[findings.method == method].drop_duplicates(["exhibit", "finding"], keep="last")


def overall(ratings: pd.DataFrame, method: str, imputation: str = "single") -> str:
    return average(
        ratings.severity[(ratings.method == method) & (ratings.imputation == imputation)]
    )


def method_name(method: str) -> str:
    return "your synthetic data" if method == "outside" else f"`{method}`"


def both_ways(ratings: pd.DataFrame, method: str) -> str:
    """A method's rating under single imputation, and under multiple if it has one."""
    single, multiple = overall(ratings, method), overall(ratings, method, "multiple")
    if multiple == NOT_RATED:
        return single
    if multiple == single:
        return f"{single}, whether releases are used singly or pooled"
    return f"{single} from single releases and {multiple} when they are pooled"


def _rating(ratings: pd.DataFrame, method: str, gloss: bool = False) -> str:
    name = method_name(method) + (GLOSSES.get(method, "") if gloss else "")
    words = f"With {name}, the rating is {both_ways(ratings, method)}"
    single, noise = overall(ratings, method), overall(ratings, NOISE)
    comparable = method != NOISE and {single, noise} <= {*RATINGS} and single != NO_EFFECT
    if comparable and RATINGS.index(single) <= RATINGS.index(noise):
        words += f". That {single} is no worse than resampling"
    return f"{words}."


def _controls(ratings: pd.DataFrame, methods: Sequence[str]) -> str:
    meanings = {NOISE: "resampling alone", NO_ASSOCIATION: "destroying every association"}
    controls = [
        f"{meaning} gives {overall(ratings, method)}"
        for method, meaning in meanings.items()
        if method in set(ratings.method) - set(methods)
    ]
    return f"For comparison, {', and '.join(controls)}." if controls else ""


def _lost_headline(rating: pd.Series) -> str:
    if rating.releases == 1:
        return f"{'a' if rating.lost_headline else 'no'} headline finding is lost"
    share = {0: "none of the", rating.releases: "all"}.get(rating.lost_headline)
    share = share or f"{rating.lost_headline} of the"
    return f"a headline finding is lost in {share} {rating.releases} releases"


def _by_fate(
    found: pd.DataFrame, findings: pd.DataFrame, methods: Sequence[str], origin: str
) -> str:
    parts = []
    for fate, heading in HEADINGS.items():
        items = [
            f"- **{text(row.sentence)}** (Finding {row.finding}: {row.role}, {row.provenance}.) "
            + _numbers(row, origin)
            + _releases(findings[findings.finding == row.finding], methods) * (fate in FATES)
            for row in found[found.fate == fate].itertuples()
        ]
        parts += [heading, "\n".join(items)] if items else []
    return "\n\n".join(parts)


def _numbers(row: Any, origin: str) -> str:
    """The contrast in the original, then in the releases."""
    if row.hidden or row.fate == NOT_ESTIMABLE:
        return ""
    subject, higher, lower = text(row.subject), text(row.higher), text(row.lower)
    unit = "%" * (row.compares != "index")
    first, second, third, fourth = (
        number(value, ".1f" if unit else ".0f") + unit
        for value in (
            row.original_higher,
            row.original_lower,
            row.released_higher,
            row.released_lower,
        )
    )
    before = {
        "rows": f"the share of {subject} is {first} among {higher} and {second} among {lower}",
        "index": f"the index is {first} among {higher} and {second} among {lower}",
        "columns": f"{first} of {subject} are {higher} and {second} are {lower}",
        "terms": f"the contrast ({subject}) is {number(row.original, '.3g')}",
    }[row.compares]
    before = f"In {origin}, {before}"
    if row.fate not in FATES:
        return f"{before} (z = {number(row.z, '.1f')})."
    under = f"With {method_name(row.method)}" + (
        ", pooled," if row.imputation == "multiple" else ""
    )
    if pd.isna(row.released):
        return f"{before}. {under} it cannot be estimated."
    after = f"these become {third} and {fourth}"
    if row.compares == "terms":
        after = f"it becomes {number(row.released, '.3g')}"
    return f"{before}. {under} {after}: {_change(row.retention, row.compares == 'terms')}."


def _change(retention: float, model: bool) -> str:
    what = "the effect" if model else "the gap"
    if abs(retention) < 0.05:
        return f"{what} all but vanishes"
    if retention < 0:
        return f"{what} is reversed"
    if retention > 1.05:
        return f"{what} is {retention:.2f} times its original size"
    return f"{what} is {retention:.0%} of its original size"


def _releases(finding: pd.DataFrame, methods: Sequence[str]) -> str:
    """How often a single release keeps a finding, with resampling to show what noise alone does."""
    singles = finding[finding.imputation == "single"]
    fates = {method: list(rows.fate) for method, rows in singles.groupby("method")}
    lead = fates[methods[0]]
    others = [
        f"{fates[method].count(HOLDS)} of {len(fates[method])} with {method_name(method)}"
        for method in dict.fromkeys([*methods, NOISE])
        if method in fates and method != methods[0]
    ]
    if len(lead) == 1:
        return f" It holds in {listing(others)}." if others else ""
    lost = f" and is lost in {lead.count(LOST)}" if LOST in lead else ""
    rest = f" (it holds in {listing(others)})" if others else ""
    return f" It holds in {lead.count(HOLDS)} of {len(lead)} single releases{lost}{rest}."
