"""A finding: a sentence, and the signed contrast of an exhibit that has to be positive for it."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from replication.estimation.estimates import Estimates
from replication.estimation.fitted import FittedModel
from replication.estimation.tables import Averages, Table

OUR_READING = "this project's reading"
SHARED_RULE = "chosen by the shared rule"
STUDY_FILE = "stated in the study file"


class Group(NamedTuple):
    """Rows or columns of a table, pooled under a name. With `outside`, all but those codes."""

    name: str
    codes: Collection[Hashable]
    outside: bool = False

    def among(self, labels: pd.Index) -> np.ndarray:
        wanted = set(self.codes)
        return np.array([(label in wanted) != self.outside for label in labels], dtype=bool)

    def rows_of(self, table: Table) -> np.ndarray:
        """Everyone else leaves out the rows, such as a total, that overlap the others."""
        return self.among(table.records.index) & (table.separate | (not self.outside))


class Measured(NamedTuple):
    """A contrast on one file, with the two shares that it compares. NaN if not estimable."""

    contrast: float = np.nan
    z: float = np.nan
    higher: float = np.nan
    lower: float = np.nan
    higher_base: float = np.nan
    lower_base: float = np.nan
    variance: float = np.nan
    """The contrast's, as its test uses it."""


@dataclass(frozen=True)
class RowGap:
    """The share in some columns is higher in one group of rows than in another."""

    columns: Group
    higher: Group
    lower: Group

    def describe(self, original: Measured) -> dict[str, Any]:
        """Words for a narrative. The finding's `group` is the smaller of those that it names."""
        bases = (self.higher, original.higher_base), (self.lower, original.lower_base)
        group, size = min(bases, key=lambda side: (side[0].outside, side[1]))
        words = {"subject": self.columns.name, "higher": self.higher.name, "lower": self.lower.name}
        return {"compares": "rows", "group": group.name, "group_size": size, **words}

    @property
    def sides(self) -> tuple[tuple[Group, Group], ...]:
        return (self.higher, self.columns), (self.lower, self.columns)

    def measure(self, table: Estimates) -> Measured:
        return _compare(
            table, self.sides, lambda a, n, b, k: (a + b) * (n + k - a - b) / (n * k * (n + k))
        )


@dataclass(frozen=True)
class ColumnGap:
    """Within some rows, one group of columns has a larger share than another."""

    rows: Group
    higher: Group
    lower: Group

    def describe(self, original: Measured) -> dict[str, Any]:
        words = {"subject": self.rows.name, "higher": self.higher.name, "lower": self.lower.name}
        group = {"group": self.rows.name, "group_size": original.higher_base}
        return {"compares": "columns", **group, **words}

    @property
    def sides(self) -> tuple[tuple[Group, Group], ...]:
        return (self.rows, self.higher), (self.rows, self.lower)

    def measure(self, table: Estimates) -> Measured:
        return _compare(table, self.sides, lambda a, n, b, _: (a + b) / n**2)


@dataclass(frozen=True)
class Terms:
    """A weighted sum of a model's coefficients is positive. `name` says what that sum is."""

    name: str
    weights: Mapping[str, float]

    def describe(self, original: Measured) -> dict[str, Any]:
        return {"compares": "terms", "subject": self.name, "group": self.name}

    def measure(self, model: Estimates) -> Measured:
        assert isinstance(model, FittedModel)
        terms, weights = (
            model.values.index.get_indexer(list(self.weights)),
            [*self.weights.values()],
        )
        if (terms < 0).any():
            return Measured()
        contrast = model.values.to_numpy()[terms, 0] @ weights
        variance = weights @ model.covariance.to_numpy()[np.ix_(terms, terms)] @ weights
        with np.errstate(divide="ignore", invalid="ignore"):
            return Measured(contrast, contrast / np.sqrt(variance), variance=variance)


@dataclass(frozen=True)
class Finding:
    sentence: str
    contrast: RowGap | ColumnGap | Terms
    role: Literal["headline", "supporting"] = "headline"
    provenance: str = OUR_READING
    null: bool = False
    """The conclusion is that the contrast does not clearly differ from zero, either way."""


class Wording(NamedTuple):
    """How the shared rule names a table's column, its row and the other rows. `{}` is a label."""

    column: str
    row: str
    rest: str


@dataclass(frozen=True)
class Exhibit:
    """A table, figure or model. With no findings of its own, the shared rule chooses them."""

    name: str
    title: str
    estimate: Any
    """A function from people to a table, a `regression`, or a fitted statsmodels or linearmodels
    result. `rate` also takes a formula."""
    findings: Collection[Finding] = ()
    wording: Wording | None = None
    not_applicable: Collection[str] = ()
    """Terms of a model that the shared rule skips."""

    CLEAR_Z, MOST_FINDINGS, HEADLINES = 4, 5, 2
    """The shared rule's least |z|, and how many findings and headlines it keeps."""


def _compare(
    table: Estimates,
    sides: tuple[tuple[Group, Group], ...],
    null_variance: Callable[[float, float, float, float], float],
) -> Measured:
    """The difference of two shares, a/n - b/k, with its score test.

    The variance is the one under no difference, so an empty cell still has some.
    Two means have Welch's test.
    """
    assert isinstance(table, Table)
    counts, totals = table.records.to_numpy(float), []
    for rows, columns in sides:
        block = counts[rows.rows_of(table)]
        totals += [block[:, columns.among(table.records.columns)].sum(), block.sum()]
    a, n, b, k = totals
    if not (n and k):
        return Measured()
    records = n, k
    if isinstance(table, Averages):
        found = [_weighted(table, *side) for side in sides]
        (first, spread, n), (second, other, k) = found
        a, b = first * n, second * k
    variance = spread + other if table.kind == "means" else null_variance(a, n, b, k)
    z = (a / n - b / k) / np.sqrt(variance) if variance > 0 else 0.0
    higher, lower = table.per_share * a / n, table.per_share * b / k
    return Measured(higher - lower, z, higher, lower, *records, variance * table.per_share**2)


def _weighted(table: Averages, rows: Group, columns: Group) -> tuple[float, float, float]:
    """A mean or share, its variance, and how many unweighted records would be as precise."""
    inside = rows.rows_of(table)
    value, variance = table.pooled(inside, columns.among(table.values.columns))
    if table.kind != "means" and min(value, 1 - value) > 1e-9 and variance:
        return value, variance, value * (1 - value) / variance
    total, squares = table.bases[:, inside].sum(axis=1)
    return value, variance, total**2 / squares
