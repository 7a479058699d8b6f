"""Collapse records to their distinct combinations, where tables, models and scores all start."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.reading.levels import encode

LOOKUP = 1 << 16
"""So many levels, which is more than any variable's categories, always keep their order."""


class Numbered(NamedTuple):
    """Each row's level, numbered from 0."""

    codes: np.ndarray
    levels: int


def collapse(
    people: pd.DataFrame, weights: pd.Series | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """Each distinct row once, and its frequency. A blank is a value like any other."""
    cells = _cross((_column(values) for _, values in people.items()), most=len(people))
    frequency = np.bincount(cells.codes, weights, minlength=cells.levels)
    rows = examples(cells)[frequency > 0]
    return people.take(rows).reset_index(drop=True), pd.Series(frequency[frequency > 0], name="n")


def combine(columns: Iterable[Numbered]) -> Numbered:
    """Number the combinations that occur, without building the grid of those that might."""
    columns = list(columns)
    # Up to this many cells, there is room in an integer for any one more column.
    most = np.iinfo(np.int64).max // max(1, *(column.levels for column in columns))
    return occupied(*_cross(columns, most))


def occupied(codes: np.ndarray, levels: int) -> Numbered:
    """Renumber the levels that occur, in the narrowest type that holds them."""
    if levels > max(4 * len(codes), LOOKUP):
        codes, seen = pd.factorize(codes)
        return Numbered(codes.astype(np.min_scalar_type(len(seen))), len(seen))
    occurs = np.zeros(levels, dtype=bool)
    occurs[codes] = True
    count = int(occurs.sum())
    narrow = np.min_scalar_type(count)
    if count == levels:
        return Numbered(codes.astype(narrow), count)
    return Numbered((occurs.cumsum() - 1).astype(narrow)[codes], count)


def examples(column: Numbered) -> np.ndarray:
    """One row from each level that occurs."""
    rows = np.empty(column.levels, dtype=np.intp)
    rows[column.codes] = np.arange(len(column.codes))
    return rows


def numbered(values: np.ndarray) -> Numbered:
    """The values that occur, numbered as they are met."""
    codes, seen = pd.factorize(values, use_na_sentinel=False)
    return Numbered(codes, len(seen))


def _cross(columns: Iterable[Numbered], most: int) -> Numbered:
    """Each row's cell in the grid, whose empty cells are dropped when there are over `most`."""
    remaining = iter(columns)
    first = next(remaining)
    codes, levels = first.codes.astype(np.int64), first.levels
    for column in remaining:
        codes *= column.levels
        codes += column.codes
        levels *= column.levels
        if levels > most:
            codes, seen = pd.factorize(codes)
            levels = len(seen)
    return Numbered(codes, levels)


def _column(values: pd.Series) -> Numbered:
    if values.dtype == bool:
        return Numbered(values.to_numpy(), 2)
    codes, levels = encode(values, sort=False)
    return Numbered(codes, len(levels))
