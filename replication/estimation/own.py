"""A study file's tables and models, as functions of people. The original fixes their shape."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.overlap import interval_overlap
from replication.estimation.regression import Model, regression
from replication.estimation.tables import Table, percentages, tally
from replication.reading.study import SMALLEST_SHOWN, Code, ModelSpec, Study, TableSpec, select

BLANK = ""
"""Stands for a blank in a table's index, where NaN would not equal itself."""
MOST_VALUES = 120
"""A numeric variable with more distinct values than an age has is tabulated in tenths."""
LARGEST_DESIGN = 100_000_000


class Term(NamedTuple):
    """A column of a model: a number if `level` is None, otherwise an indicator of that level."""

    name: str
    variable: str
    level: Code | None
    applicable: bool = True


def table_of(
    spec: TableSpec, original: pd.DataFrame, study: Study
) -> Callable[[pd.DataFrame], Table]:
    """Row percentages, with blanks as a category."""
    variables = [*spec.rows, spec.column]
    edges = {
        name: _tenths(original[name][_present(original[name], study)])
        for name in variables
        if name in study.numeric and original[name].nunique() > MOST_VALUES
    }

    def estimate(people: pd.DataFrame) -> Table:
        frame = _subset(people, spec, variables)
        for name, cuts in edges.items():
            frame[name] = _banded(frame[name], cuts, study)
        cells = tally(frame.set_axis(range(len(variables)), axis=1))
        keys = [_as_categories(cells[place]).rename(name) for place, name in enumerate(variables)]
        return percentages(cells.n.groupby(keys).sum().unstack(fill_value=0).sort_index(axis=1))

    return estimate


def terms_of(spec: ModelSpec, original: pd.DataFrame, study: Study) -> list[Term]:
    """A model's columns. A missing number is set to zero, and gets an indicator of its own.

    A category's reference is its lowest applicable code with at least ten records of each outcome.
    """
    cells, outcome, n = _model_cells(original, spec, study)
    terms = []
    for name in spec.predictors:
        title = study.title_of(name)
        if name in study.numeric:
            terms.append(Term(f"{title}, per unit", name, None))
            if not _present(cells[name], study).all():
                terms.append(Term(f"{title}: missing", name, BLANK, applicable=False))
            continue
        kinds = outcome if spec.kind != "linear" else np.zeros(len(n))
        counts = n.groupby([_as_categories(cells[name]), kinds]).sum().unstack(fill_value=0)
        skipped = (BLANK, *study.missing.get(name, ()))
        label = dict(zip(counts.index, labels(counts.index, study), strict=True))
        common = counts.min(axis=1) >= SMALLEST_SHOWN
        reference = min(label, key=lambda code: (not common[code], code in skipped), default=None)
        terms += [
            Term(f"{title}: {text} (against {label[reference]})", name, code, code not in skipped)
            for code, text in label.items()
            if code != reference
        ]
    if len(cells) * len(terms) > LARGEST_DESIGN:
        raise InputError(
            f"The model {spec.name!r} has {len(terms):,} terms on {len(cells):,} kinds of record, "
            "which is too large to fit. Leave out a predictor with many values, or add a `where`."
        )
    return terms


def model_of(spec: ModelSpec, terms: list[Term], study: Study) -> Callable[[pd.DataFrame], Model]:
    """Records with a blank outcome are left out."""

    def estimate(people: pd.DataFrame) -> Model:
        cells, outcome, n = _model_cells(people, spec, study)
        columns = {}
        for name, variable, level, _ in terms:
            values = cells[variable]
            if variable in study.numeric:
                present = _present(values, study)
                columns[name] = values.where(present, 0) if level is None else ~present
            else:
                columns[name] = values.isna() if level == BLANK else values == level
        return regression(outcome, pd.DataFrame(columns, cells.index), spec.kind, n)

    return estimate


def table_cio(
    original: pd.DataFrame, releases: Iterable[pd.DataFrame], study: Study
) -> pd.DataFrame:
    """For each release, the mean over the study's tables of their cells' interval overlap.

    Cells count if they hold five or more original records and are under 100%. `small_groups` keeps
    the rows with under 1% of the file, and `large_groups` the others.
    """
    tables = [table_of(spec, original, study) for spec in study.tables]
    truths = [table(original) for table in tables]
    names, scores = ["table_cio", "small_groups", "large_groups"], []
    for release in releases:
        means = []
        for table, truth in zip(tables, truths, strict=True):
            values, variances = table(release).on_grid_of(truth)
            raab = variances * (1 + len(release) / len(original))
            overlap = interval_overlap(truth.values, np.sqrt(truth.variances), values, raab**0.5)
            counts = truth.records.to_numpy()
            bases = counts.sum(axis=1, keepdims=True)
            kept, small = (counts >= 5) & (counts < bases), bases < len(original) / 100
            parts = kept, kept & small, kept & ~small
            means.append([overlap[part].mean() if part.any() else np.nan for part in parts])
        scores.append(pd.DataFrame(means, columns=names, dtype=float).mean())
    return pd.DataFrame(scores, columns=names)


def labels(codes: pd.Index, study: Study) -> list[str]:
    """What a reader sees for each row or column. Codes that share a label are told apart."""
    parts = []
    for level, variable in enumerate(codes.names):
        values = codes.get_level_values(level)
        text = pd.Series(
            [study.label(variable, None if code == BLANK else code) for code in values.unique()],
            index=list(values.unique()),
            dtype=object,
        )
        twins = text.duplicated(keep=False)
        label = {c: f"{t} [{c}]" if twins[c] and c != BLANK else t for c, t in text.items()}
        parts.append([label[code] for code in values])
    return [", ".join(row) for row in zip(*parts, strict=True)]


def _subset(people: pd.DataFrame, spec: TableSpec | ModelSpec, names: list[str]) -> pd.DataFrame:
    return people.loc[select(people, spec.where), names] if spec.where else people[names]


def _model_cells(
    people: pd.DataFrame, spec: ModelSpec, study: Study
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    names = [spec.outcome, *spec.predictors]
    # Columns go by position while they are counted, since a variable may itself be called `n`.
    cells = tally(_subset(people, spec, names).set_axis(range(len(names)), axis=1))
    n, cells = cells.pop("n"), cells.set_axis(names, axis=1)
    outcome, title = cells[spec.outcome], study.title_of(spec.outcome)
    if spec.kind == "linear":
        known, outcome = _present(outcome, study), outcome.astype(float).rename(title)
    else:
        events = " or ".join(study.label(spec.outcome, code) for code in spec.positive)
        known, outcome = outcome.notna(), outcome.isin(spec.positive).rename(f"{title}: {events}")
    return cells[known], outcome[known], n[known]


def _present(values: pd.Series, study: Study) -> pd.Series:
    return values.notna() & ~values.isin(study.missing.get(str(values.name), ()))


def _as_categories(values: pd.Series) -> pd.Series:
    return values.astype("category").cat.add_categories([BLANK]).fillna(BLANK)


def _tenths(values: pd.Series) -> list[float]:
    """Deciles, rounded so that a band's name is not somebody's value."""
    deciles = values.quantile(np.arange(1, 10) / 10)
    width = np.ptp(deciles) or values.std()
    return sorted(set(deciles.round(1 - int(np.floor(np.log10(width))))))


def _banded(values: pd.Series, cuts: list[float], study: Study) -> pd.Series:
    names = [f"up to {cuts[0]:,.10g}", *(f"over {cut:,.10g}" for cut in cuts)]
    names[1:-1] = [f"{low} to {cut:,.10g}" for low, cut in zip(names[1:-1], cuts[1:], strict=True)]
    bands = pd.cut(values, [-np.inf, *cuts, np.inf], labels=names)
    for code in study.missing.get(str(values.name), ()):
        bands = bands.cat.add_categories([code]).mask(values == code, code)
    return bands
