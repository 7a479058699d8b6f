"""What happened to each finding: by how much it moved, for whom, and in how many releases."""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import Any

import pandas as pd

from replication.narration.prose import listing, number, text
from replication.rating.findings import SHARED_RULE
from replication.rating.severity import (
    CHANGES,
    FATES,
    HOLDS,
    LOST,
    NOT_ESTIMABLE,
    NOT_TRUE,
    TOO_WEAK,
)

NOISE = "bootstrap"
HEADINGS = {
    LOST: "{analyst} would no longer conclude:",
    CHANGES: "{analyst} would still conclude, but with a different emphasis:",
    HOLDS: "{analyst} would still conclude:",
    TOO_WEAK: "Not counted, because the evidence in the original is too weak:",
    NOT_TRUE: "Not counted, because the original shows the opposite:",
    NOT_ESTIMABLE: "Not counted, because the original gives no estimate:",
}


def by_fate(
    found: pd.DataFrame, findings: pd.DataFrame, methods: Sequence[str], simulated: bool
) -> str:
    """The findings in `found`, listed under each fate. `findings` has all their releases."""
    origin = "the simulated original" if simulated else "the original"
    given = "the pooled releases" if (found.imputation == "multiple").any() else "the release"
    who = "In the simulation, an analyst" if simulated else "An analyst"
    analyst = f"{who} given {given} of {method_name(methods[0])}"
    parts = []
    for fate, heading in HEADINGS.items():
        items = [
            f"- **{text(row.sentence)}** (Finding {row.finding}: {row.role}, {row.provenance}.) "
            + _numbers(row, origin)
            + _releases(findings[findings.finding == row.finding], methods) * (fate in FATES)
            for row in found[found.fate == fate].itertuples()
        ]
        parts += [heading.format(analyst=analyst), "\n".join(items)] if items else []
    return "\n\n".join(parts)


def with_methods(outcomes: Mapping[str, str]) -> str:
    """Each method's outcome, said once for those that share it: "X with a and b, and Y with c"."""
    sharing: dict[str, list[str]] = {}
    for method, outcome in outcomes.items():
        sharing.setdefault(outcome, []).append(method_name(method))
    *rest, last = (f"{outcome} with {listing(names)}" for outcome, names in sharing.items())
    return f"{', '.join(rest)}, and {last}" if rest else last


def method_name(method: str) -> str:
    return "your synthetic data" if method == "outside" else f"`{method}`"


def _numbers(row: Any, origin: str) -> str:
    """The contrast in the original, then in the releases."""
    if row.hidden or row.fate == NOT_ESTIMABLE:
        return ""
    subject, higher, lower = text(row.subject), text(row.higher), text(row.lower)
    if row.compares == "terms":
        spec = f".{max(2, 1 - floor(log10(abs(row.original) or 1)))}f"
        before = f"the contrast ({subject}) is {number(row.original, spec)}"
        after = f"it is {number(row.released, spec)}"
    else:
        spec, unit = (".0f", "") if row.compares == "index" else (".1f", "%")
        shares = row.original_higher, row.original_lower, row.released_higher, row.released_lower
        a, b, c, d = (number(share, spec) + unit for share in shares)
        if row.provenance == SHARED_RULE:  # Its sentence names both groups, so keep to its order.
            a, b, c, d = (b, a, d, c) if row.sentence.endswith(f" {row.higher}.") else (a, b, c, d)
            before = f"the {'share' if unit else 'index'} is {a} against {b}"
        elif row.compares == "columns":
            before = f"{a} of {subject} are {higher} and {b} are {lower}"
        else:
            what = f"share of {subject}" if unit else "index"
            before = f"the {what} is {a} among {higher} and {b} among {lower}"
        after = f"the figures are {c} and {d}"
    before = f"In {origin}, {before}"
    if row.fate not in FATES:
        return f"{before} (z = {number(row.z, '.1f')})."
    under = "In the releases" if row.imputation == "multiple" else "In the release"
    if pd.isna(row.released):
        return f"{before}. {under} it cannot be estimated."
    return f"{before}. {under} {after}: {_change(row.retention, row.compares == 'terms')}."


def _change(retention: float, model: bool) -> str:
    what = "the effect" if model else "the gap"
    if abs(retention) < 0.05:
        return f"{what} all but vanishes"
    if retention < 0:
        return f"{what} is reversed"
    return f"{what} is {retention:.0%} of its original size"


def _releases(finding: pd.DataFrame, methods: Sequence[str]) -> str:
    """How often a single release keeps a finding, with resampling to show what noise alone does."""
    singles = finding[finding.imputation == "single"]
    fates: dict[str, list[str]] = {}
    for method, fate in zip(singles.method, singles.fate, strict=True):
        fates.setdefault(method, []).append(fate)
    lead = fates[methods[0]]
    others = [method for method in dict.fromkeys([*methods, NOISE]) if method in fates][1:]
    if len(lead) > 1 and all(set(fates[method]) == {HOLDS} for method in [methods[0], *others]):
        alike = f", as it does with {listing(map(method_name, others))}" if others else ""
        return f" It holds in all {len(lead)} single releases{alike}."
    tallies = {}
    for method in others:
        held, made = fates[method].count(HOLDS), len(fates[method])
        tallies[method] = f"in all {made}" if held == made > 1 else f"in {held} of {made}"
    rest = f" It holds {with_methods(tallies)}." if others else ""
    if len(lead) == 1:
        return rest
    met = {"is lost" if fate == LOST else fate: lead.count(fate) for fate in FATES if fate in lead}
    if len(met) == 1:
        return f" It {next(iter(met))} in all {len(lead)} single releases.{rest}"
    outcomes = listing(f"{verb} in {releases}" for verb, releases in met.items())
    return f" Of the {len(lead)} single releases, it {outcomes}.{rest}"
