"""Collapse records to their distinct combinations, where tables, models and scores all start."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.reading.levels import encode


class Column(NamedTuple):
    """Each row's level, numbered from 0."""

    codes: np.ndarray
    levels: int


def distinct(people: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Each distinct row once, and its frequency. A blank is a value like any other."""
    cells = cross((_column(values) for _, values in people.items()), most=len(people))
    frequency = np.bincount(cells.codes, minlength=cells.levels)
    rows = examples(cells)[frequency > 0]
    return people.take(rows).reset_index(drop=True), pd.Series(frequency[frequency > 0], name="n")


def cross(columns: Iterable[Column], most: int) -> Column:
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
    return Column(codes, levels)


def examples(column: Column) -> np.ndarray:
    """One row from each level that occurs."""
    rows = np.empty(column.levels, dtype=np.intp)
    rows[column.codes] = np.arange(len(column.codes))
    return rows


def numbered(values: np.ndarray) -> Column:
    """The values that occur, numbered as they are met."""
    codes, seen = pd.factorize(values, use_na_sentinel=False)
    return Column(codes, len(seen))


def _column(values: pd.Series) -> Column:
    if values.dtype == bool:
        return Column(values.to_numpy(), 2)
    codes, levels = encode(values, sort=False)
    return Column(codes, len(levels))
