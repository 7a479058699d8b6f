"""A study file's models that have a formula, weights, robust errors, or a count or ordered outcome.

The original fixes their terms. The others are in `study_models`, whose fits are far quicker.
"""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.comparing import quietly
from replication.estimation.design import RUNAWAY_ERROR
from replication.estimation.fitted import INTERCEPT, FittedModel
from replication.estimation.likelihoods import maximised
from replication.estimation.results import NoConvergence, Parts, from_parts, records_behind
from replication.estimation.study_models import Formula, formula_of, outcome_title, too_large
from replication.estimation.variables import (
    as_categories,
    is_present,
    labels,
    not_applicable,
    weights_of,
)
from replication.study import Study
from replication.study.analyses import ModelSpec, select
from replication.study.expressions import expression
from replication.study.formulas import MOST_TERMS, Factor

MOST_CELLS = 50_000_000
"""Records times terms. A fit holds several matrices of this size."""

Column = frozenset[tuple[Factor, Any]]
"""The factors that multiply to give a column, each with its level, or None if it is a number."""


@dataclass(frozen=True, eq=False, repr=False)
class Written:
    """Call it on any file to fit the model to that file's complete cases."""

    spec: ModelSpec
    study: Study
    columns: dict[Column, str]
    levels: dict[Factor, list]

    def __call__(self, people: pd.DataFrame) -> FittedModel:
        cases, y, weights = _cases(people, self.spec, self.study)
        known = np.ones(len(y), dtype=bool)
        for factor, levels in self.levels.items():
            known &= cases[factor].isin(levels).to_numpy()
        if self.spec.kind == "poisson":
            known &= y >= 0
        parts = {
            (factor, level): np.asarray(cases[factor] if level is None else cases[factor] == level)
            for factor, level in frozenset().union(*self.columns)
        }
        # With no records, one row of zeros gives every term its reason.
        x = np.zeros((max(known.sum(), 1), len(self.columns)), order="F")
        for place, column in enumerate(self.columns if known.any() else ()):
            x[:, place] = np.prod([known, *(parts[part] for part in column)], axis=0)[known]
        with quietly():
            if not known.any():
                model = self._fit(np.zeros(1), x, None)
                return replace(model, size=0, records=model.records * 0, split=model.split * 0)
            return self._fit(y[known], x, weights[known] if self.spec.weights else None)

    def _fit(self, y: np.ndarray, x: np.ndarray, weights: np.ndarray | None) -> FittedModel:
        spec, names = self.spec, pd.Index(self.columns.values())
        covariance = np.full((len(names), len(names)), np.nan)
        values = implied = covariance[0]
        with suppress(NoConvergence):  # Each term is then reported as having no finite estimate.
            if np.ptp(y):
                values, covariance, implied = maximised(spec.kind, y, x, weights, spec.robust)
        outcome = pd.Series(y, name=_title(spec.sides[0], spec, self.study))
        if spec.positive:
            outcome.name = outcome_title(spec, self.study)
        frame, linear = pd.DataFrame(x, columns=names, copy=False), spec.kind == "linear"
        model = from_parts(Parts(pd.Series(values, names), covariance, frame, outcome, linear, {}))
        # A sandwich stays narrow while an estimate runs off to infinity. The model's own does not.
        runaway = (implied**0.5 * model.spread.to_numpy() > RUNAWAY_ERROR) & (not linear)
        runaway[0] = runaway.any() and implied[0] ** 0.5 > RUNAWAY_ERROR
        reasons: dict[Hashable, str] = dict.fromkeys(names[runaway], "separated")
        model = model.without(reasons | dict(model.reasons))
        model = replace(model, records=model.records.clip(upper=self._behind(x), axis=0))
        if spec.positive and not y.any():
            model = replace(model, split=model.split[[1, 0]].set_axis([0, 1], axis=1))
        if spec.kind != "ordered":
            return model
        parts: dict[str, Any] = {"covariance": model.covariance.iloc[1:, 1:], "intercepts": ()}
        parts |= {n: getattr(model, n)[1:] for n in ("values", "variances", "records", "spread")}
        return replace(model, **parts)

    def _behind(self, x: np.ndarray) -> np.ndarray:
        """A slope within a category also rests on the reference's records, which may be few."""
        records = np.full(x.shape[1], float(len(x)))
        slopes = [frozenset(f for f, level in column if level is None) for column in self.columns]
        for slope in set(slopes) - {frozenset()}:
            family = np.array([each == slope for each in slopes])
            marked = x[:, family] != 0
            marked = marked[marked.any(axis=1)]
            if family.sum() > 1 and len(marked):
                base = marked.all(axis=0)
                behind = records_behind(marked, marked.any(axis=0) & ~base)
                reference = (~marked[:, ~base].any(axis=1)).sum()
                records[family] = np.where(base, max(reference, behind[behind > 0].min()), behind)
        return records

    @property
    def skipped(self) -> list[str]:
        """The terms of a blank or a missing code."""
        return [
            name
            for column, name in self.columns.items()
            if any(level in not_applicable(f.names[0], self.study) for f, level in column)
        ]


def model_of(spec: ModelSpec, original: pd.DataFrame, study: Study) -> Formula | Written:
    if spec.is_plain:
        return formula_of(spec, original, study)
    cases, y, _ = _cases(original, spec, study)
    _check_outcome(spec, original, study, y)
    levels = {}
    for factor in (f for f in cases if f.is_categorical(study.numeric)):
        # The reference is chosen as for a plain model of the same records.
        name, stated = factor.names[0], [f for f in spec.findings if factor in dict(f.column)]
        findings = tuple(replace(finding, predictor=name) for finding in stated)
        plain = ModelSpec(spec.name, spec.outcome, (name,), spec.positive, findings=findings)
        used = original.iloc[cases.index]
        levels[factor] = formula_of(plain, used, replace(study, numeric=())).levels[name]

    columns: dict[Column, str] = {frozenset(): INTERCEPT}
    earlier: list[set[Factor]] = [set()]
    for term in spec.sides[1]:
        # As in R, a factor loses its reference only if the rest of its term is already spanned.
        spanned = [each for each in earlier if each - {*levels} == {*term} - {*levels}]
        against = [f in levels and any({*term} - {f} <= each for each in spanned) for f in term]
        choices = [levels.get(f, [None])[skip:] for f, skip in zip(term, against, strict=True)]
        size = len(columns) + prod(map(len, choices))
        size += len(np.unique(y)) if spec.kind == "ordered" else 0
        if size > MOST_TERMS or size * len(y) > MOST_CELLS:
            raise too_large(spec)
        words = [
            _words(f, levels.get(f), skip, spec, study)
            for f, skip in zip(term, against, strict=True)
        ]
        # Every cell of some categories would add up to the intercept, so the first is left out.
        cells = {
            cell: " × ".join(word[level] for word, level in zip(words, cell, strict=True))
            for cell in product(*choices)
        }
        if cells and spanned and not any(against):
            first = cells.pop(next(iter(cells)))
            cells = {cell: f"{name} (against {first})" for cell, name in cells.items()}
        for cell, name in cells.items():
            name += ", per unit" * (cell == (None,) and not term[0].text)
            columns[frozenset(zip(term, cell, strict=True))] = name
        earlier.append({*term})
    return Written(spec, study, columns, levels)


def _cases(
    people: pd.DataFrame, spec: ModelSpec, study: Study
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The complete cases' factors, indexed by position, and their outcomes and weights."""

    def number(factor: Factor) -> np.ndarray:
        given = {name: people[name].to_numpy(float) for name in factor.names}
        present = np.all([is_present(people[name], study) for name in given], axis=0)
        values = expression(factor.text)(given) if factor.text else given[factor.names[0]]
        return np.where(present, values, np.nan)

    (outcome, terms), given = spec.sides, people[spec.outcome]
    if spec.positive:
        y = np.where(given.isin(spec.positive), 1, np.where(is_present(given, study), 0, np.nan))
    elif spec.kind == "ordered":
        codes = given.astype(object).where(is_present(given, study))
        ranks = {code: rank for rank, code in enumerate(spec.order)}
        y = (codes.map(ranks) if ranks else pd.to_numeric(codes, errors="coerce")).to_numpy(float)
    else:
        y = number(outcome)
    weights = weights_of(people, spec.weights, study)
    used, factors = select(people, spec.where) & np.isfinite(y) & (weights > 0), {}
    for factor in dict.fromkeys(factor for term in terms for factor in term):
        if factor.is_categorical(study.numeric):
            factors[factor] = as_categories(people[factor.names[0]]).array
        else:
            factors[factor] = number(factor)
            used &= np.isfinite(factors[factor])
    return pd.DataFrame(factors)[used], y[used], weights[used]


def _check_outcome(spec: ModelSpec, original: pd.DataFrame, study: Study, y: np.ndarray) -> None:
    if spec.kind == "poisson" and (y < 0).any():
        raise InputError(
            f"The model {spec.name!r} is of a count, but {spec.outcome!r} has negative values. "
            "List them under `[missing]`, or add a `where`."
        )
    if spec.kind == "ordered" and not spec.order:
        given = original[spec.outcome]
        codes = given[is_present(given, study)].astype(object)
        if pd.to_numeric(codes, errors="coerce").hasnans:
            raise InputError(
                f"The model {spec.name!r} needs an `order`, since some codes of {spec.outcome!r} "
                "are not numbers. List the codes from lowest to highest."
            )


def _words(factor: Factor, levels: Any, against: bool, spec: ModelSpec, study: Study) -> dict:
    """What a reader sees for each level of a factor."""
    title = _title(factor, spec, study)
    if levels is None:
        return {None: title}
    texts = labels(pd.Index(levels, dtype=object, name=factor.names[0]), study)
    end = f" (against {texts[0]})" if against and texts else ""
    return {level: f"{title}: {text}{end}" for level, text in zip(levels, texts, strict=True)}


def _title(factor: Factor, spec: ModelSpec, study: Study) -> str:
    titles = [study.title_of(name) for name in spec.predictors]

    def title(name: str) -> str:
        return study.title_of(name) + f" [{name}]" * (titles.count(study.title_of(name)) > 1)

    names = r"`([^`]+)`|\b([^\W\d]\w*)\b(?!\()"
    return re.sub(names, lambda m: title(m[1] or m[2]), factor.text) or title(factor.names[0])
