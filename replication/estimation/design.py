"""A model laid out for `newton`, and fitted to any count of its records."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from replication.estimation.combinations import Numbered, combine, examples, numbered
from replication.estimation.newton import LINEAR, LOGIT, PROBIT, Patterns, newton, unseparated

KINDS = {"logit": LOGIT, "probit": PROBIT, "linear": LINEAR}
EXACT = 1e-7
RUNAWAY_ERROR = 1000.0
"""A binary model's standard error this large, in standard units, is heading for infinity."""


class Fit(NamedTuple):
    """For each column, in standard units. The error is infinite where there is no estimate."""

    estimates: np.ndarray
    errors: np.ndarray
    covariance: np.ndarray


class Design(NamedTuple):
    """The numbers take the last columns."""

    kind: int
    pattern: np.ndarray
    """Each record's pattern, counting from 1. A record that the model leaves out has 0."""
    patterns: Patterns
    columns: np.ndarray
    """Each group's columns, in rising order."""
    free: np.ndarray
    spans: dict[str, np.ndarray]
    """Each predictor's columns: one for a number, and one for each level of a factor."""
    intercept: int
    centres: np.ndarray
    scales: np.ndarray
    """With `centres`, the units that were taken out of each column, and last of the outcome."""

    def counted(self, records: np.ndarray | slice, left_out: bool = False) -> Patterns:
        """The patterns of some records or, if they are `left_out`, of the original's others."""
        whole = self.patterns.records
        counts = np.bincount(self.pattern[records], minlength=len(whole) + 1)[1:]
        counts = whole - counts if left_out else counts
        return self.patterns._replace(records=counts).only(counts > 0)

    def fit(self, patterns: Patterns, start: np.ndarray | float = 0, stop: float = EXACT) -> Fit:
        """A binary fit stops after a step shorter than `stop`. One outcome gives no estimates."""
        estimates, linear = np.zeros(len(self.free)) + start, self.kind == LINEAR
        if not linear:
            left = unseparated(patterns, self.columns, self.free)[0].take(patterns.group) > 0
            patterns = patterns if left.all() else patterns.only(left)
        variances, independent, squares, inverse = newton(
            patterns, self.columns, self.kind, self.free, estimates, EXACT if linear else stop
        )
        scale, spare = 1.0, patterns.records.sum() - independent.sum()
        if linear and spare > 0 and np.ptp(patterns.outcome):
            # The floor keeps rounding error from deciding the overlap of two perfect fits.
            scale = max(squares / spare, 1e-12)
        elif linear:
            variances[:] = np.inf
        inverse *= -scale
        return Fit(estimates, np.sqrt(np.abs(variances * scale)), inverse)

    def identify(self, patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
        """The columns that the predictors alone identify, and those independent of earlier ones."""
        start = np.zeros(len(self.free))
        variances, independent, *_ = newton(
            patterns, self.columns, LINEAR, self.free, start, np.inf
        )
        return np.isfinite(variances), independent

    def coefficients(self, fit: Fit, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `columns`, intercept first, in the data's own units or NaN, and their covariance."""
        centres, factors = self.centres[columns], self.scales[-1] / self.scales[columns]
        sound = fit.errors[columns] < (np.inf if self.kind == LINEAR else RUNAWAY_ERROR)
        centres *= self.free[columns]
        sound[0] &= sound[centres != 0].all()
        values = fit.estimates[columns] * factors
        covariance = fit.covariance[np.ix_(columns, columns)] * np.outer(factors, factors)
        values[0] += self.centres[-1] - centres @ values
        covariance[0] -= centres @ covariance
        covariance[:, 0] -= covariance @ centres
        values[~sound] = covariance[~sound] = covariance[:, ~sound] = np.nan
        return values, covariance


def design_of(
    kind: int,
    outcome: np.ndarray,
    factors: Mapping[str, Numbered],
    numbers: Mapping[str, np.ndarray],
    used: np.ndarray,
    counts: np.ndarray,
) -> Design:
    """Every column is free. The other arguments cover the `used` rows.

    `counts` are the original's records in each row, which fix the units and fill `patterns`.
    """
    # With the longest factor first, its block of the information matrix is swept while diagonal.
    order = sorted(factors, key=lambda name: -factors[name].levels)
    blocks, constant = [factors[name] for name in order], min(1, len(order))
    blocks.insert(constant, Numbered(np.zeros(used.sum(), dtype=np.uint8), 1))
    sizes = [block.levels for block in blocks] + [1] * len(numbers)
    spans = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])

    quantities = [*numbers.values(), outcome if kind == LINEAR else np.where(outcome, 1, -1)]
    groups = combine(blocks)
    every = combine([groups, *map(numbered, quantities)])
    pattern = np.zeros(len(used), dtype=np.min_scalar_type(every.levels))
    pattern[used] = every.codes + 1
    records = np.bincount(every.codes, counts).astype(np.int64)
    rows, members = examples(every), examples(groups)

    values = np.array([quantity[rows] for quantity in quantities], dtype=float)
    units = np.tile([0.0, 1.0], (sum(sizes) + 1, 1))
    for place in range(-len(values), 0 if kind == LINEAR else -1):
        units[place] = centre, scale = _units(values[place, records > 0], records[records > 0])
        values[place] = (values[place] - centre) / scale
    patterns = Patterns(records, groups.codes[rows].astype(np.uint32), values[-1], values[:-1])
    columns = [span[block.codes[members]] for block, span in zip(blocks, spans, strict=False)]
    intercept = spans.pop(constant)[0]
    return Design(
        kind,
        pattern,
        patterns,
        np.column_stack(columns).astype(np.uint32),
        np.ones(sum(sizes), dtype=bool),
        dict(zip([*order, *numbers], spans, strict=True)),
        intercept,
        *units.T,
    )


def _units(values: np.ndarray, records: np.ndarray) -> tuple[float, float]:
    """Standard units free the fit's tolerances from the data's. An indicator is left as it is."""
    if np.isin(values, (0, 1)).all():
        return 0.0, 1.0
    if not np.ptp(values):
        return values[0], 1.0
    mean = np.average(values, weights=records)
    return mean, np.sqrt(np.average((values - mean) ** 2, weights=records))
