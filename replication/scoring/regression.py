"""The interval overlap of a study's regressions, with the terms that cannot be compared counted.

These are the 2023 paper's fits, repeated for every sample: a record with a missing number is left
out, and a blank outcome is not an event. `estimation.terms` fits a model as an analyst would.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from replication.estimation.cells import Column, examples
from replication.estimation.overlap import interval_overlap
from replication.estimation.variables import is_present
from replication.scoring.cells import Cells, Rows, Stack, combine, lay_out
from replication.scoring.newton import (
    BOTH_OUTCOMES,
    LINEAR,
    LOGIT,
    PROBIT,
    Patterns,
    newton,
    unseparated,
)
from replication.study import Study
from replication.study.analyses import ModelSpec, select

KINDS = {"logit": LOGIT, "probit": PROBIT, "linear": LINEAR}
EXACT = 1e-7
SEPARATED_ERROR = 50.0
"""A standard error this large, per category or per standard deviation, is heading for infinity."""
SEPARATED_OVERLAP = 0.5
"""The limit as an interval widens: it covers all of the other, which covers none of it."""


class Design(NamedTuple):
    """A model's patterns over a stack, and each group's columns, in rising order."""

    kind: int
    cells: Cells
    patterns: Patterns
    columns: np.ndarray
    free: np.ndarray

    def counted(self, counts: np.ndarray) -> Patterns:
        """The patterns that occur. The first cell holds the records that the model leaves out."""
        return self.patterns._replace(records=counts[1:]).only(counts[1:] > 0)


class Fit(NamedTuple):
    """A value for each column. The error is infinite where there is no finite estimate."""

    estimates: np.ndarray
    errors: np.ndarray


class Model(NamedTuple):
    """The original's fit, the terms that are scored, and how many it could not itself estimate."""

    design: Design
    original: Fit
    scored: np.ndarray
    unscored: int
    tolerance: float = EXACT


def fit_original(stack: Stack, spec: ModelSpec, study: Study) -> Model:
    """Fix the reference levels and the terms from the original alone."""
    design, factors, intercept = _design(stack, spec, study)
    patterns, free = design.counted(design.cells.original), design.free
    _, seen = unseparated(patterns, design.columns, np.zeros_like(free))
    terms = np.ones_like(free)
    terms[intercept] = False
    for factor in factors:
        terms[factor] = seen[factor] > 0
        # The reference is the lowest level that occurs and, if there is one, has both outcomes.
        mixed = (seen[factor] == BOTH_OUTCOMES) & (design.kind != LINEAR)
        reference = factor[np.argmax(mixed if mixed.any() else terms[factor])]
        free[reference] = terms[reference] = False
    # As in R, a column that the original cannot tell from earlier ones leaves the model.
    free &= _identify(design, patterns)[1] | ~terms
    estimates, errors = _fit(design, patterns, np.zeros(len(free)), EXACT)
    finite = np.isfinite(errors)
    original = Fit(np.where(finite, estimates, 0.0), errors)
    return Model(design, original, terms & finite, int((terms & ~finite).sum()))


def model_scores(models: Sequence[Model], rows: Rows) -> dict[str, float]:
    """The mean over models of the mean overlap of their terms, and what became of the terms."""
    overlaps, absent_terms, separated_terms = [], 0, 0
    for design, original, scored, _, tolerance in models:
        if not scored.any():
            continue
        patterns = design.counted(design.cells.tally(rows))
        fit = _fit(design, patterns, original.estimates, tolerance)
        finite = scored & np.isfinite(fit.errors)
        separated = scored & ~finite
        if separated.any():
            separable = design.kind != LINEAR and len(np.unique(patterns.outcome)) == 2
            separated &= separable and np.isfinite(_identify(design, patterns)[0])
        overlap = interval_overlap(*(part[finite] for part in (*original, *fit)))
        overlaps.append((overlap.sum() + SEPARATED_OVERLAP * separated.sum()) / scored.sum())
        separated_terms += int(separated.sum())
        absent_terms += int(scored.sum() - finite.sum() - separated.sum())
    return {
        # Rounded to within the fits' own precision, so that a copy scores exactly 1.
        "cio": round(sum(overlaps) / len(overlaps), 6) if overlaps else np.nan,
        "terms": sum(int(model.scored.sum()) for model in models),
        "absent_terms": absent_terms,
        "separated_terms": separated_terms,
        "unscored_terms": sum(model.unscored for model in models),
    }


def _fit(design: Design, patterns: Patterns, start: np.ndarray, tolerance: float) -> Fit:
    kind, _, _, columns, free = design
    estimates = start.copy()
    if kind == LINEAR:
        variances, independent, squares = newton(patterns, columns, kind, free, estimates, EXACT)
        spare = patterns.records.sum() - independent.sum()
        # The floor keeps rounding error from deciding the overlap of two perfect fits.
        scale = max(squares / spare, 1e-12) if spare > 0 else np.inf
        return Fit(estimates, np.sqrt(variances * scale))
    left = unseparated(patterns, columns, free)[0].take(patterns.group) > 0
    patterns = patterns if left.all() else patterns.only(left)
    errors = np.sqrt(np.abs(newton(patterns, columns, kind, free, estimates, tolerance)[0]))
    return Fit(estimates, np.where(errors > SEPARATED_ERROR, np.inf, errors))


def _identify(design: Design, patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """What the predictors alone can tell apart, whatever the outcomes: one least-squares step."""
    start = np.zeros(len(design.free))
    return newton(patterns, design.columns, LINEAR, design.free, start, np.inf)[:2]


def _design(stack: Stack, spec: ModelSpec, study: Study) -> tuple[Design, list[np.ndarray], int]:
    """The design with every column free, each factor's columns, and the intercept's."""
    people, linear = stack.people, spec.kind == "linear"
    numeric = [name for name in spec.predictors if name in study.numeric]
    used = select(people, spec.where)
    for name in [*numeric, spec.outcome] if linear else numeric:
        used &= is_present(people[name], study).to_numpy()
    positive = people[spec.outcome].isin(spec.positive).to_numpy()
    outcome = stack.columns[spec.outcome] if linear else Column(positive.view(np.uint8), 2)

    # With the longest factor first, its block of the information matrix is swept while diagonal.
    factors = [stack.columns[name] for name in spec.predictors if name not in numeric]
    factors.sort(key=lambda factor: -factor.levels)
    constant = min(1, len(factors))
    factors.insert(constant, Column(np.zeros(len(people), dtype=np.uint8), 1))
    starts = np.cumsum([0, *(factor.levels for factor in factors)])

    groups = combine(factors)
    every = combine([groups, *(stack.columns[name] for name in numeric), outcome])
    numbered = Column(np.where(used, every.codes + np.uint32(1), 0), every.levels + 1)
    cells = lay_out([(numbered,)], stack.size)
    rows = examples(every)
    records = cells.original[1:]

    def standardised(name: str) -> np.ndarray:
        """Overlap does not depend on units, and the fit's tolerances then need not either."""
        values = people[name].iloc[rows].to_numpy(dtype=float)
        known = values[records > 0]
        return (values - known.mean()) / (known.std() or 1.0) if len(known) else values

    patterns = Patterns(
        records,
        groups.codes[rows].astype(np.uint32),
        standardised(spec.outcome) if linear else np.where(positive[rows], 1.0, -1.0),
        np.array([standardised(name) for name in numeric]).reshape(len(numeric), len(rows)),
    )
    members = examples(groups)
    columns = np.column_stack([factor.codes[members] for factor in factors]) + starts[:-1]
    free = np.ones(starts[-1] + len(numeric), dtype=bool)
    design = Design(KINDS[spec.kind], cells, patterns, columns.astype(np.uint32), free)
    spans = [np.arange(start, end) for start, end in pairwise(starts)]
    return design, spans[:constant] + spans[constant + 1 :], starts[constant]
