"""The shared rule, which chooses findings from the original where no conclusion is known."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from replication.estimation.estimates import Estimates
from replication.estimation.fitted import GROUP_SD, FittedModel
from replication.estimation.results import KIND
from replication.estimation.tables import Averages, Table
from replication.estimation.variables import labels, not_applicable
from replication.rating.findings import SHARED_RULE, Exhibit, Finding, Group, RowGap, Terms, Wording
from replication.study import SMALLEST_SHOWN, Study

Candidate = tuple[float, str, RowGap | Terms]


def choose(exhibit: Exhibit, original: Estimates, study: Study) -> list[Finding]:
    """The five largest effects with |z| of 4 or more. The top two are headline."""
    candidates = (
        _coefficients(original, exhibit.not_applicable)
        if isinstance(original, FittedModel)
        else _means(original, study)
        if original.kind == "means"
        else _cells(original, study, exhibit.wording)
    )
    findings: list[Finding] = []
    for _, sentence, contrast in sorted(candidates, key=lambda candidate: -candidate[0]):
        if contrast.measure(original).z >= Exhibit.CLEAR_Z:
            leading = len(findings) < Exhibit.HEADLINES
            findings.append(
                Finding(sentence, contrast, "headline" if leading else "supporting", SHARED_RULE)
            )
        if len(findings) == Exhibit.MOST_FINDINGS:
            break
    return findings


def _cells(table: Estimates, study: Study, wording: Wording | None) -> Iterator[Candidate]:
    """Each row offers the cell furthest, in points, from the other rows, with its log odds ratio.

    Any synthesiser keeps a structural cell, so those and the very small ones are skipped.
    """
    assert isinstance(table, Table)
    records = table.records[table.separate]
    rows, columns = records.axes
    counts = records.to_numpy(float)
    totals = table.sums[0] if isinstance(table, Averages) else counts
    others = totals.sum(axis=0) - totals
    with np.errstate(divide="ignore", invalid="ignore"):
        here, elsewhere = (part / part.sum(axis=1, keepdims=True) for part in (totals, others))
        effect = np.abs(np.log(here / (1 - here)) - np.log(elsewhere / (1 - elsewhere)))
    eligible = np.isfinite(effect) & (counts >= SMALLEST_SHOWN) & columns.isin(table.values.columns)
    eligible &= np.outer(_applicable(rows, study), _applicable(columns, study))
    gap = np.where(eligible, np.abs(here - elsewhere).round(12), -1)
    row_names, column_names = labels(rows, study), labels(columns, study)
    words = wording or Wording(_titled(columns, study), _titled(rows, study), "everyone else")
    offering = np.flatnonzero(eligible.any(axis=1))
    # With two rows, each would offer the other's finding back to front: the smaller speaks.
    if len(rows) == 2:
        offering = offering[np.argsort(counts[offering].sum(axis=1))[:1]]
    for row in offering:
        column = np.lexsort((counts[row], -gap[row]))[0]
        cell = Group(words.column.replace("{}", column_names[column]), [columns[column]])
        group = Group(words.row.replace("{}", row_names[row]), [rows[row]])
        rest = Group(words.rest, [rows[row]], outside=True)
        more = here[row, column] > elsewhere[row, column]
        sentence = (
            f"The share of {cell.name} is {'higher' if more else 'lower'} "
            f"among {group.name} than among {rest.name}."
        )
        yield (
            effect[row, column],
            sentence,
            RowGap(cell, *((group, rest) if more else (rest, group))),
        )


def _means(table: Estimates, study: Study) -> Iterator[Candidate]:
    """Each row offers its gap from the other rows. Of two rows, the smaller speaks."""
    rows, sizes = table.records.index, table.records.to_numpy().sum(axis=1)
    column, names = Group(f"“{table.values.columns[0]}”", table.values.columns), labels(rows, study)
    offering = np.flatnonzero((sizes >= SMALLEST_SHOWN) & _applicable(rows, study))
    for row in offering[np.argsort(sizes[offering])[:1]] if len(rows) == 2 else offering:
        group = Group(_titled(rows, study).replace("{}", names[row]), [rows[row]])
        rest = Group("everyone else", [rows[row]], outside=True)
        gap = RowGap(column, group, rest).measure(table).contrast
        side, pair = ("higher", (group, rest)) if gap > 0 else ("lower", (rest, group))
        sentence = f"{column.name} is {side} among {group.name} than among {rest.name}."
        yield abs(gap), sentence, RowGap(column, *pair)


def _coefficients(model: FittedModel, skipped: Collection[str]) -> Iterator[Candidate]:
    outcome = model.values.columns[0]
    measure = "mean" if model.kind == "linear" else "chance"
    for term, value in model.values[outcome].dropna().items():
        if term not in {*model.intercepts, GROUP_SD, *skipped} and model.spread.notna()[term]:
            direction = "higher" if value > 0 else "lower"
            sentence = f"“{term}” goes with a {direction} {measure} of “{outcome}”."
            if model.kind == KIND:  # Its link and its interactions are the author's own.
                sentence = (
                    f"The coefficient of “{term}” is {'positive' if value > 0 else 'negative'}."
                )
            yield abs(value) * model.spread[term], sentence, Terms(term, {term: np.sign(value)})


def _applicable(codes: pd.Index, study: Study) -> np.ndarray:
    skipped = [
        codes.get_level_values(level).isin(not_applicable(variable, study))
        for level, variable in enumerate(codes.names)
    ]
    return ~np.any(skipped, axis=0)


def _titled(codes: pd.Index, study: Study) -> str:
    """A label such as "No" means nothing without its variable."""
    titles = ", ".join(study.title_of(name) for name in codes.names if name)
    return f"“{titles}: {{}}”" if titles else "“{}”"
