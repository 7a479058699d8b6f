"""Records as cell numbers, so that every measure starts from one quick count.

A release is stacked under its original and coded with it, so a category means the same in both.
A sample needs no stacking: it is a list of the original's own rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit

from replication.estimation.combinations import Numbered, occupied
from replication.reading.levels import encode

CHUNK = 1 << 11
"""Records counted at once: few enough that their codes stay in the processor's cache."""


class Rows(NamedTuple):
    """The rows to score or, if `left_out`, the original's rows that are not to be scored."""

    positions: np.ndarray
    left_out: bool = False


class Stack(NamedTuple):
    """The original's `size` records, then any release's. Only levels that occur are numbered."""

    people: pd.DataFrame
    columns: dict[str, Numbered]
    size: int

    @property
    def release(self) -> Rows:
        return Rows(np.arange(self.size, len(self.people)))


class Cells(NamedTuple):
    """Several tables laid end to end: table `t` has the cells from `bounds[t]` to `bounds[t + 1]`.

    A row of `layout` is a table's first cell, its two rows of `codes`, and its width.
    """

    codes: np.ndarray
    layout: np.ndarray
    bounds: np.ndarray
    original: np.ndarray

    def tally(self, rows: Rows) -> np.ndarray:
        counts = np.zeros(self.bounds[-1], dtype=np.int32)
        for start in range(0, len(rows.positions), CHUNK):
            chunk = self.codes.take(rows.positions[start : start + CHUNK], axis=1)
            _tally(chunk.astype(np.uint32), self.layout, counts)
        return np.subtract(self.original, counts, out=counts) if rows.left_out else counts


def stack(frames: Sequence[pd.DataFrame], variables: Sequence[str]) -> Stack:
    """Code the original, which comes first, together with any release."""
    joined = {name: _joined([frame[name] for frame in frames]) for name in variables}
    people = pd.DataFrame(joined, copy=False)
    columns = {}
    for name in variables:
        codes, levels = encode(people[name])
        columns[name] = occupied(codes, len(levels))
    return Stack(people, columns, len(frames[0]))


def lay_out(tables: Sequence[Sequence[Numbered]], original_size: int) -> Cells:
    """Give each table, of one column or two, its full grid of cells, and count the original."""
    columns = list({id(column): column for table in tables for column in table}.values())
    place = {id(column): index for index, column in enumerate(columns)}
    widths = [table[1].levels if len(table) == 2 else 0 for table in tables]
    bounds = np.cumsum([0, *(np.prod([column.levels for column in table]) for table in tables)])
    layout = [
        (start, place[id(table[0])], place[id(table[-1])], width)
        for start, table, width in zip(bounds, tables, widths, strict=False)
    ]
    codes = np.stack([column.codes for column in columns])
    cells = Cells(codes, np.array(layout, dtype=np.uint32), bounds, np.empty(0))
    return cells._replace(original=cells.tally(Rows(np.arange(original_size))))


def _joined(parts: list[pd.Series]) -> pd.Series:
    """End to end. A release's categories that the original lacks come after the original's."""
    if isinstance(parts[0].dtype, pd.CategoricalDtype):
        parts = [part.astype("category") for part in parts]
        levels = pd.Index([*dict.fromkeys(c for part in parts for c in part.cat.categories)])
        parts = [part.cat.set_categories(levels) for part in parts]
    return pd.concat(parts, ignore_index=True)


@njit(cache=True, nogil=True)
def _tally(codes: np.ndarray, layout: np.ndarray, counts: np.ndarray) -> None:
    # Working out a run of cells and then counting them is three times as quick as one loop.
    cells = np.empty(codes.shape[1], np.uint32)
    for start, first, second, width in layout:
        for row in range(len(cells)):
            cells[row] = start + codes[first, row] * width + codes[second, row]
        for cell in cells:
            counts[cell] += 1
