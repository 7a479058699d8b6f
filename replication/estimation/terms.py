"""A study file's models, as functions of people. The original fixes their terms."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.cells import distinct
from replication.estimation.regression import Model, regression
from replication.estimation.variables import (
    BLANK,
    as_categories,
    is_present,
    labels,
    not_applicable,
    subset,
)
from replication.study import SMALLEST_SHOWN, Study
from replication.study.analyses import ModelSpec
from replication.study.fields import Code

LARGEST_DESIGN = 100_000_000


class Term(NamedTuple):
    """A column of a model: a number if `level` is None, otherwise an indicator of that level."""

    name: str
    variable: str
    level: Code | None
    applicable: bool = True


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
            if not is_present(cells[name], study).all():
                terms.append(Term(f"{title}: missing", name, BLANK, applicable=False))
            continue
        kinds = outcome if spec.kind != "linear" else np.zeros(len(n))
        counts = n.groupby([as_categories(cells[name]), kinds]).sum().unstack(fill_value=0)
        skipped = not_applicable(name, study)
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
                present = is_present(values, study)
                columns[name] = values.where(present, 0) if level is None else ~present
            else:
                columns[name] = values.isna() if level == BLANK else values == level
        return regression(outcome, pd.DataFrame(columns, cells.index), spec.kind, n)

    return estimate


def _model_cells(
    people: pd.DataFrame, spec: ModelSpec, study: Study
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    cells, n = distinct(subset(people, spec.where, [spec.outcome, *spec.predictors]))
    outcome, title = cells[spec.outcome], study.title_of(spec.outcome)
    if spec.kind == "linear":
        known, outcome = is_present(outcome, study), outcome.astype(float).rename(title)
    else:
        events = " or ".join(study.label(spec.outcome, code) for code in spec.positive)
        known, outcome = outcome.notna(), outcome.isin(spec.positive).rename(f"{title}: {events}")
    return cells[known], outcome[known], n[known]
