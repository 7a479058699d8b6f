"""A study file's models, as functions of people. The original fixes their terms."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.estimation.cells import Column, distinct
from replication.estimation.design import Design, Fit, check_size, design_of
from replication.estimation.regression import INTERCEPT, ONE_OUTCOME, TOO_FEW, Model, supports
from replication.estimation.variables import as_categories, is_present, labels, not_applicable
from replication.study import SMALLEST_SHOWN, Study
from replication.study.analyses import ModelSpec, select
from replication.study.fields import Code

RUNAWAY_ERROR = 1000.0
"""A binary model's standard error this large, in standard units, is heading for infinity."""


class Term(NamedTuple):
    """A column of a model: a number if `level` is None, otherwise an indicator of that level."""

    name: str
    variable: str
    level: Code | None
    applicable: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """Call it on any file to fit the model to that file's complete cases."""

    spec: ModelSpec
    study: Study
    terms: list[Term]
    levels: dict[str, list[Code]]
    """Each categorical predictor's codes in the original, with its reference first."""

    def __call__(self, people: pd.DataFrame) -> Model:
        design = self.design(people)
        values, covariance = self.coefficients(design, design.fit(design.patterns))
        names = pd.Index([INTERCEPT, *(term.name for term in self.terms)])
        columns = self._columns(design)
        indicator, spread = (part[columns] for part in _steps(design))
        outcome, linear = design.patterns.outcome, self.spec.kind == "linear"
        highest = outcome == (outcome.max(initial=-np.inf) if linear else 1)
        split = _sums(design, [highest, ~highest])[:, columns]
        having = split.sum(axis=0, keepdims=True) if linear else split
        records, groups = supports(having, having[:, :1], indicator)
        absent = indicator & ~split.any(axis=0)
        reasons = self._reasons(design, absent) if np.isnan(values).any() else names

        def column(entries: np.ndarray) -> pd.DataFrame:
            return pd.DataFrame({self._outcome: entries}, names)

        return Model(
            kind=self.spec.kind,
            values=column(values),
            variances=column(np.diag(covariance)),
            records=column(records),
            size=int(split[:, 0].sum()),
            smallest_group=groups,
            covariance=pd.DataFrame(covariance, names, names),
            reasons={names[i]: str(reasons[i]) for i in np.flatnonzero(np.isnan(values))},
            spread=pd.Series(spread, names),
            split=pd.DataFrame(split.T, names),
        )

    def design(self, people: pd.DataFrame) -> Design:
        """Categories that the original lacks share a column, which keeps them from the others."""
        used, factors = complete_cases(people, self.spec, self.study), {}
        for name, levels in self.levels.items():
            values = as_categories(people[name]).array
            place = {code: place for place, code in enumerate(levels)}
            places = np.array([place.get(code, len(levels)) for code in values.categories])
            codes = places[values.codes[used]]
            factors[name] = Column(codes, max(len(levels), codes.max(initial=0) + 1))
        design = design_of(people, self.spec, used, factors, len(people))
        design.free[[design.spans[name][0] for name in factors]] = False
        return design

    def coefficients(self, design: Design, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """The intercept and terms in the data's own units, or NaN, and their covariance."""
        columns, linear = self._columns(design), self.spec.kind == "linear"
        centres, scales = np.zeros(len(columns)), np.ones(len(columns))
        numbers = [i for i, term in enumerate(self.terms, start=1) if term.level is None]
        centres[numbers], scales[numbers] = design.units[:-1].T
        origin, unit = design.units[-1] if linear else (0, 1)
        sound = fit.errors[columns] < (np.inf if linear else RUNAWAY_ERROR)
        sound[0] &= sound[centres != 0].all()

        factors = unit / scales
        values = fit.estimates[columns] * factors
        covariance = fit.covariance[np.ix_(columns, columns)] * np.outer(factors, factors)
        values[0] += origin - centres @ values
        covariance[0] -= centres @ covariance
        covariance[:, 0] -= covariance @ centres
        values[~sound] = covariance[~sound] = covariance[:, ~sound] = np.nan
        return values, covariance

    @property
    def _outcome(self) -> str:
        spec, title = self.spec, self.study.title_of(self.spec.outcome)
        events = " or ".join(self.study.label(spec.outcome, code) for code in spec.positive)
        return f"{title}: {events}" if events else title

    def _columns(self, design: Design) -> np.ndarray:
        """Where the intercept and each term lie in a design."""
        spans = [
            design.spans[name][slice(1, len(self.levels[name])) if name in self.levels else ...]
            for name in self.spec.predictors
        ]
        return np.concatenate([[design.intercept], *spans])

    def _reasons(self, design: Design, absent: np.ndarray) -> np.ndarray:
        """Why each term would have no estimate."""
        patterns = design.patterns
        outcomes = len(np.unique(patterns.outcome))
        identified = design.identify(patterns)[0][self._columns(design)]
        identified[0] &= identified[~absent].all()
        causes = {
            "no records": absent | (outcomes == 0),
            ONE_OUTCOME: outcomes == 1,
            "aliased": ~identified,
        }
        otherwise = TOO_FEW if self.spec.kind == "linear" else "separated"
        return np.select(list(causes.values()), list(causes), otherwise)


def formula_of(spec: ModelSpec, original: pd.DataFrame, study: Study) -> Formula:
    used = complete_cases(original, spec, study)
    events = original[spec.outcome].isin(spec.positive).to_numpy()[used]
    titles = [study.title_of(name) for name in spec.predictors]
    terms, levels = [], {}
    for name, title in zip(spec.predictors, titles, strict=True):
        title += f" [{name}]" * (titles.count(title) > 1)
        if name in study.numeric:
            terms.append(Term(f"{title}, per unit", name, None))
            continue
        cells, n = distinct(original.loc[used, [name]].assign(**{spec.outcome: events}))
        keys = [as_categories(cells[name]), cells[spec.outcome]]
        counts = n.groupby(keys).sum().unstack(fill_value=0)
        check_size(spec, [len(counts)])
        skipped = not_applicable(name, study)
        label = dict(zip(counts.index, labels(counts.index, study), strict=True))
        stated = any(finding.predictor == name for finding in spec.findings)
        reference = _reference(counts, skipped, stated)
        levels[name] = sorted(label, key=lambda code: code != reference)
        terms += [
            Term(f"{title}: {text} (against {label[reference]})", name, code, code not in skipped)
            for code, text in label.items()
            if code != reference
        ]
    return Formula(spec, study, terms, levels)


def complete_cases(people: pd.DataFrame, spec: ModelSpec, study: Study) -> np.ndarray:
    """Who has an outcome and every number. A missing code that is `positive` is an outcome."""
    outcome = people[spec.outcome]
    known = is_present(outcome, study) | outcome.isin(spec.positive)
    return known.to_numpy() & with_numbers(people, spec, study)


def with_numbers(people: pd.DataFrame, spec: ModelSpec, study: Study) -> np.ndarray:
    """Who is in a model's subset, and has every numeric predictor."""
    used = select(people, spec.where)
    for name in {*spec.predictors} & {*study.numeric}:
        used &= is_present(people[name], study).to_numpy()
    return used


def _reference(counts: pd.DataFrame, skipped: tuple[Code, ...], stated: bool) -> Code | None:
    """The lowest applicable code with at least ten records of each outcome.

    Failing that it is the best filled, unless findings are `stated` against the lowest.
    """
    least, total = counts.min(axis=1).to_dict(), counts.sum(axis=1).to_dict()

    def rank(code: Code) -> tuple:
        rare = least[code] < SMALLEST_SHOWN
        return rare, code in skipped, (-least[code], -total[code]) if rare and not stated else ()

    return min(least, key=rank, default=None)


def _sums(design: Design, parts: list[np.ndarray]) -> np.ndarray:
    """Each column's sum, in the data's units, over each part of the patterns."""
    records, group, _, numbers = design.patterns
    centres, scales = design.units[:-1].T
    sums = np.zeros((len(parts), len(design.free)))
    for row, counts in zip(sums, records * np.array(parts), strict=True):
        np.add.at(row, design.columns, np.bincount(group, counts, len(design.columns))[:, None])
        row[len(row) - len(numbers) :] = numbers @ counts * scales + counts.sum() * centres
    return sums


def _steps(design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Which columns are indicators, and each column's spread."""
    numbers = slice(len(design.free) - len(design.patterns.numbers), None)
    indicator, spread = np.arange(len(design.free)) != design.intercept, np.zeros(len(design.free))
    indicator[numbers] = np.isin(design.patterns.numbers, (0, 1)).all(axis=1)
    indicator[numbers] &= design.units[:-1, 0] == 0
    spread[numbers] = 2 * design.units[:-1, 1] * design.patterns.numbers.any(axis=1)
    return indicator, np.where(indicator, 1, spread)
