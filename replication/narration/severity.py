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
HEADINGS = {
    LOST: "An analyst would no longer conclude:",
    CHANGES: "An analyst would still conclude, but with a different emphasis:",
    HOLDS: "An analyst would still conclude:",
    TOO_WEAK: "Not counted, because the evidence in the original itself is too weak:",
    NOT_TRUE: "Not counted, because the original itself shows the opposite:",
    NOT_ESTIMABLE: "Not counted, because the original itself gives no estimate:",
}


def verdict(assessment: Assessment, methods: Sequence[str]) -> str:
    """The answer over all exhibits: the first method in detail, then the others."""
    ratings, lead = assessment.ratings, methods[0]
    found = pooled(assessment.findings, lead)
    counted = found[found.fate.isin(FATES)]
    if counted.empty:
        return "**Not rated.** The original itself supports none of the findings at the 95% level."
    single = ratings[(ratings.method == lead) & (ratings.imputation == "single")]
    hardest = single[single.severity == worst(single.severity)].nlargest(1, "lost_headline").iloc[0]
    fates = counted.fate.value_counts().reindex(FATES, fill_value=0)
    lines = [
        f"**{_rating(ratings, lead)}**",
        f"The original supports {len(counted)} of {count(len(found), 'finding')}.",
        f"{'With the releases pooled' if hardest.releases > 1 else 'In the release'}, "
        + listing(f"{n} {_agree(fate, n)}" for fate, n in fates.items() if n)
        + ".",
    ]
    if len(single) == 1:
        lines.append(f"{_lost_headline(hardest)}.")
    elif hardest.severity != NO_EFFECT or hardest.lost_headline:
        name = f"{text(hardest.exhibit)} ({hardest.severity})"
        lines.append(f"The worst exhibit is {name}. {_lost_headline(hardest)} there.")
    losses = counted[(counted.fate == LOST) & ~counted.hidden]
    if len(losses):
        loss = losses.sort_values(["role", "retention"]).iloc[0]
        lines.append(f"The most serious loss: *{text(loss.sentence)}*")
    others = [*(_rating(ratings, method) for method in methods[1:]), _controls(ratings, methods)]
    return "\n".join(lines) + "\n\n" + "\n".join(others)


def narrative(assessment: Assessment, exhibit: str, methods: Sequence[str], brief: bool) -> str:
    """One exhibit's ratings, then its findings by fate. `brief` folds the supporting ones away."""
    ratings, findings = (frame[frame.exhibit == exhibit] for frame in assessment[:3:2])
    single = ratings[ratings.imputation == "single"].set_index("method")
    lines = [_rating(ratings, method, text(exhibit)) for method in methods]
    if single.counted.any():
        lines.append(_controls(ratings, methods))
    else:
        lines = [f"{text(exhibit)} is **not rated**: the original supports no finding in it."]
    lines += [
        f"For {method_name(method)}, {row.estimated} of {count(row.releases, 'release')} could be "
        f"estimated in full ({text(row.why)})."
        for method, row in single[single.why != ""].iterrows()
        if method in methods
    ]
    found = pooled(findings, methods[0])
    folded = (found.role != "headline") & brief
    parts = ["\n".join(lines), _by_fate(found[~folded], findings, methods)]
    if folded.any():
        title = f"{text(exhibit)}: {count(folded.sum(), 'supporting finding')}"
        parts.append(f":::{{dropdown}} {title}\n{_by_fate(found[folded], findings, methods)}\n:::")
    return "\n\n".join(parts)


def pooled(findings: pd.DataFrame, method: str) -> pd.DataFrame:
    """Each finding once: in a method's releases pooled, or in its only release."""
    return findings[findings.method == method].drop_duplicates(["exhibit", "finding"], keep="last")


def overall(ratings: pd.DataFrame, method: str, imputation: str = "single") -> str:
    return average(
        ratings.severity[(ratings.method == method) & (ratings.imputation == imputation)]
    )


def method_name(method: str) -> str:
    return "your synthetic data" if method == "outside" else f"`{method}`"


def _rating(ratings: pd.DataFrame, method: str, what: str = "the rating") -> str:
    single, multiple, noise = (
        overall(ratings, *which) for which in [(method,), (method, "multiple"), (NOISE,)]
    )
    words = f"Under {method_name(method)} {what} is {single}"
    if multiple != NOT_RATED:
        words += ", singly or pooled" if multiple == single else f" singly and {multiple} pooled"
    comparable = method != NOISE and {single, noise} <= {*RATINGS} and single != NO_EFFECT
    if comparable and RATINGS.index(single) <= RATINGS.index(noise):
        words += ": no worse than resampling"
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
        return f"{'A' if rating.lost_headline else 'No'} headline finding is lost"
    share = f"{rating.lost_headline or 'none'} of the {rating.releases} releases"
    return f"A headline finding is lost in {share}"


def _agree(fate: str, n: int) -> str:
    singular, plural = {LOST: ("is lost", "are lost")}.get(fate, (fate, fate.replace("s", "", 1)))
    return singular if n == 1 else plural


def _by_fate(found: pd.DataFrame, findings: pd.DataFrame, methods: Sequence[str]) -> str:
    parts = []
    for fate, heading in HEADINGS.items():
        items = [
            f"- **{text(row.sentence)}** ({row.role.capitalize()}; {row.provenance}.) "
            + _numbers(row)
            + _releases(findings[findings.finding == row.finding], methods) * (fate in FATES)
            for row in found[found.fate == fate].itertuples()
        ]
        parts += [heading, "\n".join(items)] if items else []
    return "\n\n".join(parts)


def _numbers(row: Any) -> str:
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
    before = f"In the original, {before}"
    if row.fate not in FATES:
        return f"{before} (z = {number(row.z, '.1f')})."
    under = f"Under {method_name(row.method)}"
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
        return f"{what} is {retention:.2f} times its true size"
    return f"{what} is {retention:.0%} of its true size"


def _releases(finding: pd.DataFrame, methods: Sequence[str]) -> str:
    """How often a single release keeps a finding, with resampling to show what noise alone does."""
    singles = finding[finding.imputation == "single"]
    fates = {method: list(rows.fate) for method, rows in singles.groupby("method")}
    lead = fates[methods[0]]
    others = [
        f"{fates[method].count(HOLDS)} of {len(fates[method])} under {method_name(method)}"
        for method in dict.fromkeys([*methods, NOISE])
        if method in fates and method != methods[0]
    ]
    if len(lead) == 1:
        return f" It holds in {listing(others)}." if others else ""
    lost = f" and is lost in {lead.count(LOST)}" if LOST in lead else ""
    rest = f"; it holds in {listing(others)}" if others else ""
    return f" It holds in {lead.count(HOLDS)} of {len(lead)} single releases{lost}{rest}."
