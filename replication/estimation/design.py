"""A study's model laid out for `newton`, and fitted to any count of its records."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.cells import Column, cross, examples, numbered
from replication.estimation.newton import LINEAR, LOGIT, PROBIT, Patterns, newton, unseparated
from replication.study.analyses import ModelSpec

KINDS = {"logit": LOGIT, "probit": PROBIT, "linear": LINEAR}
EXACT = 1e-7
MOST_COLUMNS = 1000
MOST_WORK = 50_000_000
"""A step costs the square of the columns for each one outside the longest factor."""


class Fit(NamedTuple):
    """For each column, in standard units. The error is infinite where there is no estimate."""

    estimates: np.ndarray
    errors: np.ndarray
    covariance: np.ndarray


class Design(NamedTuple):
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
    units: np.ndarray
    """The centre and scale that were taken out of each number, and last of the outcome."""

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


def design_of(
    people: pd.DataFrame,
    spec: ModelSpec,
    used: np.ndarray,
    factors: Mapping[str, Column],
    original: int,
) -> Design:
    """Every column is free. `factors` cover the `used` records, and other predictors are numbers.

    The first `original` people fix the units, and are the ones counted in `patterns`.
    """
    numeric = [name for name in spec.predictors if name not in factors]
    check_size(spec, [factor.levels for factor in factors.values()] + [1] * len(numeric))
    numbers = [people[name].to_numpy(float)[used] for name in numeric]
    if spec.kind == "linear":
        numbers.append(people[spec.outcome].to_numpy(float)[used])
    else:
        numbers.append(people[spec.outcome].isin(spec.positive).to_numpy()[used])

    # With the longest factor first, its block of the information matrix is swept while diagonal.
    order = sorted(factors, key=lambda name: -factors[name].levels)
    blocks, constant = [factors[name] for name in order], min(1, len(order))
    blocks.insert(constant, Column(np.zeros(used.sum(), dtype=np.uint8), 1))
    sizes = [block.levels for block in blocks] + [1] * len(numeric)
    spans = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])

    groups = numbered(cross(blocks, len(people)).codes)
    every = numbered(cross([groups, *map(numbered, numbers)], len(people)).codes)
    pattern = np.zeros(len(people), dtype=np.min_scalar_type(every.levels))
    pattern[used] = every.codes + 1
    records = np.bincount(pattern[:original], minlength=every.levels + 1)[1:]
    rows, members = examples(every), examples(groups)

    values = np.array([number[rows] for number in numbers], dtype=float)
    units = np.array([_units(row[records > 0], records[records > 0]) for row in values])
    units[-1] = units[-1] if spec.kind == "linear" else (0.5, 0.5)
    values = (values - units[:, :1]) / units[:, 1:]
    patterns = Patterns(records, groups.codes[rows].astype(np.uint32), values[-1], values[:-1])
    columns = [span[block.codes[members]] for block, span in zip(blocks, spans, strict=False)]
    intercept = spans.pop(constant)[0]
    return Design(
        KINDS[spec.kind],
        pattern,
        patterns,
        np.column_stack(columns).astype(np.uint32),
        np.ones(sum(sizes), dtype=bool),
        dict(zip(order + numeric, spans, strict=True)),
        intercept,
        units,
    )


def check_size(spec: ModelSpec, columns: list[int]) -> None:
    """Refuse a model that would take minutes, given how many columns each predictor has."""
    total = sum(columns)
    if total > MOST_COLUMNS or total**2 * (total - max(columns)) > MOST_WORK:
        raise InputError(
            f"The model {spec.name!r} has too many terms to fit. Leave out a predictor with many "
            "categories, group them, list it in `numeric` if it is a quantity, or add a `where`."
        )


def _units(values: np.ndarray, records: np.ndarray) -> tuple[float, float]:
    """Standard units free the fit's tolerances from the data's. An indicator is left as it is."""
    if np.isin(values, (0, 1)).all():
        return 0.0, 1.0
    if not np.ptp(values):
        return values[0], 1.0
    mean = np.average(values, weights=records)
    return mean, np.sqrt(np.average((values - mean) ** 2, weights=records))
