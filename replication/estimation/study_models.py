"""A study file's models, as functions of people. The original fixes their terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.combinations import Numbered, collapse
from replication.estimation.design import KINDS, Design, design_of
from replication.estimation.fitted import INTERCEPT, FittedModel, absent, describe
from replication.estimation.variables import as_categories, is_present, labels, not_applicable
from replication.study import SMALLEST_SHOWN, Study
from replication.study.analyses import ModelSpec, select
from replication.study.fields import Code

MOST_COLUMNS = 1000
MOST_WORK = 50_000_000
"""A step costs the square of the columns for each one outside the longest factor."""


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

    def __call__(self, people: pd.DataFrame) -> FittedModel:
        design = self.design(people)
        columns, patterns = self.columns(design), design.patterns
        values, covariance = design.coefficients(design.fit(patterns), columns)
        names = pd.Index([INTERCEPT, *(term.name for term in self.terms)])
        reasons = {}
        if np.isnan(values).any() and len(np.unique(patterns.outcome)) > 1:
            identified = design.identify(patterns)[0][columns]
            identified[0] &= identified[~absent(design)[columns]].all()
            reasons = dict.fromkeys(names[~identified], "aliased")
        estimates = pd.Series(values, names, name=outcome_title(self.spec, self.study))
        return describe(self.spec.kind, design, columns, estimates, covariance, reasons)

    def design(self, people: pd.DataFrame) -> Design:
        """Categories that the original lacks share a column, which keeps them from the others."""
        used, factors = complete_cases(people, self.spec, self.study), {}
        for name, levels in self.levels.items():
            values = as_categories(people[name]).array
            place = {code: place for place, code in enumerate(levels)}
            places = np.array([place.get(code, len(levels)) for code in values.categories])
            codes = places[values.codes[used]]
            factors[name] = Numbered(codes, max(len(levels), codes.max(initial=0) + 1))
        design = study_design(people, self.spec, used, factors, len(people))
        design.free[[design.spans[name][0] for name in factors]] = False
        return design

    def columns(self, design: Design) -> np.ndarray:
        """Where the intercept and each term lie in a design."""
        spans = [
            design.spans[name][slice(1, len(self.levels[name])) if name in self.levels else ...]
            for name in self.spec.predictors
        ]
        return np.concatenate([[design.intercept], *spans])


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
        cells, n = collapse(original.loc[used, [name]].assign(**{spec.outcome: events}))
        keys = [as_categories(cells[name]), cells[spec.outcome]]
        counts = n.groupby(keys).sum().unstack(fill_value=0)
        _check_size(spec, [len(counts)])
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


def outcome_title(spec: ModelSpec, study: Study) -> str:
    events = " or ".join(study.label(spec.outcome, code) for code in spec.positive)
    return study.title_of(spec.outcome) + f": {events}" * bool(events)


def study_design(
    people: pd.DataFrame,
    spec: ModelSpec,
    used: np.ndarray,
    factors: Mapping[str, Numbered],
    original: int,
) -> Design:
    """Predictors that are not `factors` are numbers. The first `original` people are counted."""
    numeric = [name for name in spec.predictors if name not in factors]
    _check_size(spec, [factor.levels for factor in factors.values()] + [1] * len(numeric))
    numbers = {name: people[name].to_numpy(float)[used] for name in numeric}
    given = people[spec.outcome]
    outcome = (given if spec.kind == "linear" else given.isin(spec.positive)).to_numpy(float)[used]
    counts = np.flatnonzero(used) < original
    return design_of(KINDS[spec.kind], outcome, factors, numbers, used, counts)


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


def _check_size(spec: ModelSpec, columns: list[int]) -> None:
    """Refuse a model that would take minutes, given how many columns each predictor has."""
    total = sum(columns)
    if total > MOST_COLUMNS or total**2 * (total - max(columns)) > MOST_WORK:
        raise too_large(spec)


def too_large(spec: ModelSpec) -> InputError:
    return InputError(
        f"The model {spec.name!r} has too many terms to fit. Leave out a predictor with many "
        "categories, group them, list it in `numeric` if it is a quantity, or add a `where`."
    )


def _reference(counts: pd.DataFrame, skipped: tuple[Code, ...], stated: bool) -> Code | None:
    """The lowest applicable code with at least ten records of each outcome.

    Failing that it is the best filled, unless findings are `stated` against the lowest.
    """
    least, total = counts.min(axis=1).to_dict(), counts.sum(axis=1).to_dict()

    def rank(code: Code) -> tuple:
        rare = least[code] < SMALLEST_SHOWN
        return rare, code in skipped, (-least[code], -total[code]) if rare and not stated else ()

    return min(least, key=rank, default=None)
