"""The interval overlap of a study's regressions, with the terms that cannot be compared counted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replication.estimation.overlap import interval_overlap
from replication.reading.study import ModelSpec, Study, select
from replication.scoring import newton
from replication.scoring.cells import Cells, Column, Rows, Stack, combine, examples, lay_out

KINDS = {"logit": newton.LOGIT, "probit": newton.PROBIT, "linear": newton.LINEAR}
MOST_STEPS = 200
SEPARATED_ERROR = 50.0
"""A standard error this large, per category or per standard deviation, is heading for infinity."""
SEPARATED_OVERLAP = 0.5
"""The limit as an interval widens: it covers all of the other, which covers none of it."""


class Design(NamedTuple):
    """A model's patterns over a stack, whose first pattern gathers the records it leaves out."""

    kind: int
    cells: Cells
    patterns: newton.Patterns
    free: np.ndarray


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


def fit_original(stack: Stack, spec: ModelSpec, study: Study) -> Model:
    """Fix the reference levels and the terms from the original alone."""
    design, spans, intercept = _design(stack, spec, study)
    counts, free = design.cells.original, design.free
    present = _present(counts)
    seen = np.zeros(len(free), dtype=np.uint8)
    newton.drop_separated(design.patterns, present, free & False, seen)
    for span in spans:
        # The lowest level, unless the original lacks it or it has only one outcome.
        usable = seen[span] > 0 if design.kind == newton.LINEAR else seen[span] == 3
        free[span[np.argmax(usable if usable.any() else seen[span] > 0)]] = False
    occurs = (seen > 0) | (np.arange(len(free)) >= len(free) - design.patterns.numbers.shape[1])
    terms = free & occurs & (np.arange(len(free)) != intercept)
    # As in R, a column that the original cannot tell from the others leaves the model.
    free &= _identify(design, present, counts)[1] | ~occurs
    fit = _fit(design, present, counts, np.zeros(len(free)))
    finite = np.isfinite(fit.errors)
    start = np.where(finite, fit.estimates, 0.0)
    return Model(design, Fit(start, fit.errors), terms & finite, int((terms & ~finite).sum()))


def model_scores(models: Sequence[Model], rows: Rows) -> dict[str, float]:
    """The mean over models of the mean overlap of their terms, and what became of the terms."""
    overlaps, absent_terms, separated_terms = [], 0, 0
    for design, original, scored, _ in models:
        if not scored.any():
            continue
        counts = design.cells.tally(rows)
        present = _present(counts)
        fit = _fit(design, present, counts, original.estimates)
        finite = scored & np.isfinite(fit.errors)
        separated = scored & ~finite
        if separated.any():
            outcomes = design.patterns.outcome[present]
            possible = design.kind != newton.LINEAR and len(set(outcomes.tolist())) == 2
            separated &= possible and np.isfinite(_identify(design, present, counts)[0])
        overlap = interval_overlap(*(part[finite] for part in (*original, *fit)))
        overlaps.append((overlap.sum() + SEPARATED_OVERLAP * separated.sum()) / scored.sum())
        separated_terms += int(separated.sum())
        absent_terms += int(scored.sum() - finite.sum() - separated.sum())
    return {
        "cio": sum(overlaps) / len(overlaps) if overlaps else np.nan,
        "terms": sum(int(model.scored.sum()) for model in models),
        "absent_terms": absent_terms,
        "separated_terms": separated_terms,
        "unscored_terms": sum(model.unscored for model in models),
    }


def _present(counts: np.ndarray) -> np.ndarray:
    return np.flatnonzero(counts[1:] > 0) + 1


def _fit(design: Design, present: np.ndarray, counts: np.ndarray, start: np.ndarray) -> Fit:
    kind, _, patterns, free = design
    if kind != newton.LINEAR:
        present = newton.drop_separated(patterns, present, free, np.zeros(len(free), np.uint8))
    estimates = start.copy()
    variances, independent, loss = newton.newton(
        patterns, present, counts, kind, free, estimates, MOST_STEPS
    )
    errors = np.sqrt(np.abs(variances))
    if kind == newton.LINEAR:
        spare = counts[present].sum() - independent.sum()
        errors *= np.sqrt(max(2 * loss / spare, 1e-16)) if spare > 0 else np.inf
    else:
        errors[errors > SEPARATED_ERROR] = np.inf
    return Fit(estimates, errors)


def _identify(design: Design, present: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, ...]:
    """What the predictors alone can tell apart, whatever the outcomes: one least-squares step."""
    start = np.zeros(len(design.free))
    return newton.newton(design.patterns, present, counts, newton.LINEAR, design.free, start, 1)[:2]


def _design(stack: Stack, spec: ModelSpec, study: Study) -> tuple[Design, list[np.ndarray], int]:
    """The design with every column free, each factor's columns, and the intercept's."""
    people, linear = stack.people, spec.kind == "linear"
    numeric = [name for name in spec.predictors if name in study.numeric]
    used = select(people, spec.where)
    for name in [*numeric, *[spec.outcome] * linear]:
        used &= ~(people[name].isna() | people[name].isin(study.missing.get(name, ()))).to_numpy()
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
    rows = np.r_[0, examples(every)]

    def standardised(name: str) -> np.ndarray:
        """Overlap does not depend on units, and the fit's tolerances then need not either."""
        values = people[name].iloc[rows].to_numpy(dtype=float)
        present = _present(cells.original)
        if len(present) == 0:
            return values
        return (values - values[present].mean()) / (values[present].std() or 1.0)

    numbers = np.empty((len(rows), len(numeric)))
    for index, name in enumerate(numeric):
        numbers[:, index] = standardised(name)
    members = examples(groups)
    columns = np.column_stack([factor.codes[members] for factor in factors]) + starts[:-1]
    patterns = newton.Patterns(
        groups.codes[rows].astype(np.uint32),
        standardised(spec.outcome) if linear else np.where(positive[rows], 1.0, -1.0),
        numbers,
        columns.astype(np.uint32),
    )
    spans = [np.arange(*starts[i : i + 2]) for i in range(len(factors)) if i != constant]
    free = np.ones(starts[-1] + len(numeric), dtype=bool)
    return Design(KINDS[spec.kind], cells, patterns, free), spans, starts[constant]
