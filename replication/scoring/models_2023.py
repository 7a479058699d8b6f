"""`cio_2023`: the interval overlap of a study's regressions by the 2023 authors' convention.

The reference is the lowest code, the intercept is not scored, and a blank outcome is not an event.
`models` scores the same models as an analyst would fit them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replication.estimation.combinations import Numbered, occupied
from replication.estimation.design import EXACT, Design
from replication.estimation.newton import BOTH_OUTCOMES, LINEAR, Patterns, unseparated
from replication.estimation.overlap import interval_overlap
from replication.estimation.study_models import complete_cases, study_design, with_numbers
from replication.scoring.counting import Rows, Stack
from replication.study import Study
from replication.study.analyses import ModelSpec

SEPARATED_ERROR = 50.0
"""A standard error this large, per category or per standard deviation, is heading for infinity."""
SEPARATED_OVERLAP = 0.5
"""The limit as an interval widens: it covers all of the other, which covers none of it."""


class Benchmark(NamedTuple):
    """The original's fit, the terms that are scored, and how many it could not itself estimate."""

    design: Design
    estimates: np.ndarray
    errors: np.ndarray
    scored: np.ndarray
    unscored: int


def fit_original(stack: Stack, spec: ModelSpec, study: Study) -> Benchmark:
    """Fix the reference levels and the terms from the original alone."""
    used = (complete_cases if spec.kind == "linear" else with_numbers)(stack.people, spec, study)
    names = [name for name in spec.predictors if name not in study.numeric]
    factors = {name: _among(stack.columns[name], used) for name in names}
    design = study_design(stack.people, spec, used, factors, stack.size)
    patterns, free = design.counted(slice(stack.size)), design.free
    _, seen = unseparated(patterns, design.columns, np.zeros_like(free))
    terms = np.arange(len(free)) != design.intercept
    for factor in map(design.spans.__getitem__, names):
        terms[factor] = seen[factor] > 0
        # The reference is the lowest level that occurs and, if there is one, has both outcomes.
        mixed = (seen[factor] == BOTH_OUTCOMES) & (design.kind != LINEAR)
        reference = factor[np.argmax(mixed if mixed.any() else terms[factor])]
        free[reference] = terms[reference] = False
    # As in R, a column that the original cannot tell from earlier ones leaves the model.
    free &= design.identify(patterns)[1] | ~terms
    estimates, errors, finite = _fit(design, patterns, np.zeros(len(free)), EXACT)
    unscored = int((terms & ~finite).sum())
    return Benchmark(design, np.where(finite, estimates, 0.0), errors, terms & finite, unscored)


def model_scores(models: Sequence[Benchmark], rows: Rows, stop: float = EXACT) -> dict[str, float]:
    """The mean over models of the mean overlap of their terms, and what became of the terms."""
    overlaps, absent_terms, separated_terms = [], 0, 0
    for design, *original, scored, _ in models:
        if not scored.any():
            continue
        patterns = design.counted(*rows)
        *fit, finite = _fit(design, patterns, original[0], stop)
        finite &= scored
        separated = scored & ~finite
        if separated.any():
            separable = design.kind != LINEAR and len(np.unique(patterns.outcome)) == 2
            separated &= separable and design.identify(patterns)[0]
        overlap = interval_overlap(*(part[finite] for part in (*original, *fit)))
        overlaps.append((overlap.sum() + SEPARATED_OVERLAP * separated.sum()) / scored.sum())
        separated_terms += int(separated.sum())
        absent_terms += int(scored.sum() - finite.sum() - separated.sum())
    return {
        # Rounded to within the fits' own precision, so that a copy scores exactly 1.
        "cio_2023": round(sum(overlaps) / len(overlaps), 6) if overlaps else np.nan,
        "terms": sum(int(model.scored.sum()) for model in models),
        "absent_terms": absent_terms,
        "separated_terms": separated_terms,
        "unscored_terms": sum(model.unscored for model in models),
    }


def _fit(
    design: Design, patterns: Patterns, start: np.ndarray, stop: float
) -> tuple[np.ndarray, ...]:
    """Estimates, their errors, and which are finite."""
    estimates, errors, _ = design.fit(patterns, start, stop)
    return estimates, errors, errors < (np.inf if design.kind == LINEAR else SEPARATED_ERROR)


def _among(column: Numbered, used: np.ndarray) -> Numbered:
    """The levels that the used records have, still in order."""
    codes, levels = occupied(column.codes[used], column.levels)
    return Numbered(codes, max(levels, 1))
