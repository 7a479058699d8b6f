"""The shared rule, which chooses findings from the original where no conclusion is known."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from replication.estimation.estimates import Estimates
from replication.estimation.own import BLANK, labels
from replication.estimation.regression import GROUP_SD, INTERCEPT, Model
from replication.rating.findings import SHARED_RULE, Finding, Group, RowGap, Terms
from replication.reading.study import SMALLEST_SHOWN, Study

CLEAR_Z = 4
MOST_FINDINGS = 5
HEADLINES = 2

Candidate = tuple[float, str, RowGap | Terms]


def choose(
    original: Estimates, study: Study, not_applicable: Collection[str] = ()
) -> list[Finding]:
    """The five largest effects with |z| of 4 or more. The top two are headline."""
    candidates = (
        _coefficients(original, not_applicable)
        if isinstance(original, Model)
        else _cells(original, study)
    )
    findings: list[Finding] = []
    for _, sentence, contrast in sorted(candidates, key=lambda candidate: -candidate[0]):
        if contrast.measure(original).z >= CLEAR_Z:
            leading = len(findings) < HEADLINES
            findings.append(
                Finding(sentence, contrast, "headline" if leading else "supporting", SHARED_RULE)
            )
        if len(findings) == MOST_FINDINGS:
            break
    return findings


def _cells(table: Estimates, study: Study) -> Iterator[Candidate]:
    """Each row offers the cell furthest, in points, from the other rows, with its log odds ratio.

    Any synthesiser keeps a structural cell, so those and the very small ones are skipped.
    """
    rows, columns = table.records.axes
    counts = table.records.to_numpy(float)
    others = counts.sum(axis=0) - counts
    with np.errstate(divide="ignore", invalid="ignore"):
        here, elsewhere = (part / part.sum(axis=1, keepdims=True) for part in (counts, others))
        effect = np.abs(np.log(here / (1 - here)) - np.log(elsewhere / (1 - elsewhere)))
    eligible = np.isfinite(effect) & (counts >= SMALLEST_SHOWN) & columns.isin(table.values.columns)
    eligible &= np.outer(_applicable(rows, study), _applicable(columns, study))
    gap = np.where(eligible, np.abs(here - elsewhere).round(12), -1)
    row_names, column_names = labels(rows, study), labels(columns, study)
    offering = np.flatnonzero(eligible.any(axis=1))
    # With two rows, each would offer the other's finding back to front.
    for row in offering[:1] if len(rows) == 2 else offering:
        column = np.lexsort((counts[row], -gap[row]))[0]
        cell = Group(_titled(columns, column_names[column], study), [columns[column]])
        group = Group(_titled(rows, row_names[row], study), [rows[row]])
        rest = Group("everyone else", [rows[row]], outside=True)
        more = here[row, column] > elsewhere[row, column]
        word = "more" if more else "less"
        sentence = f"{cell.name} is {word} common for {group.name} than for everyone else."
        yield (
            effect[row, column],
            sentence,
            RowGap(cell, *((group, rest) if more else (rest, group))),
        )


def _coefficients(model: Model, not_applicable: Collection[str]) -> Iterator[Candidate]:
    outcome = model.values.columns[0]
    measure = "mean" if model.kind == "linear" else "chance"
    for term, value in model.values[outcome].dropna().items():
        if term not in {INTERCEPT, GROUP_SD, *not_applicable}:
            direction = "higher" if value > 0 else "lower"
            sentence = f"“{term}” goes with a {direction} {measure} of “{outcome}”."
            yield abs(value) * model.spread[term], sentence, Terms(term, {term: np.sign(value)})


def _applicable(codes: pd.Index, study: Study) -> np.ndarray:
    skipped = [
        codes.get_level_values(level).isin([BLANK, *study.missing.get(variable, ())])
        for level, variable in enumerate(codes.names)
    ]
    return ~np.any(skipped, axis=0)


def _titled(codes: pd.Index, label: str, study: Study) -> str:
    """A label such as "No" means nothing without its variable."""
    titles = [study.title_of(name) for name in codes.names if name]
    return f"“{', '.join(titles)}: {label}”" if titles else f"“{label}”"
