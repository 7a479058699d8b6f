"""The ratio of counts and the pMSE, over every variable and every pair of variables."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
from numba import njit

from replication.estimation.combinations import Numbered, combine
from replication.scoring.counting import Cells, Rows, Stack, lay_out

BLOCK_CELLS = 1 << 24
"""Tables are counted a block at a time, which bounds the memory that wide data need."""
SCORES = ("roc_one_way", "roc_two_way", "roc_two_way_occupied", "pmse", "pmse_ratio")
ONE_WAY, TWO_WAY, OCCUPIED, PMSE, PMSE_RATIO = range(len(SCORES))


class Block(NamedTuple):
    """Some tables, each with the size of its full grid, of which `cells` may hold only a part."""

    cells: Cells
    grids: np.ndarray
    two_way: np.ndarray


def blocks(stack: Stack) -> Iterator[Block]:
    """Every one-way and two-way table. A grid larger than the data keeps its occupied cells."""
    columns, records = list(stack.columns.values()), len(stack.people)
    pending: list[tuple[Numbered, ...]] = []
    cost = 0
    for table in [*combinations(columns, 1), *combinations(columns, 2)]:
        if cost > BLOCK_CELLS:
            yield _block(pending, stack)
            pending, cost = [], 0
        pending.append(table)
        cost += min(_grid(table), records)
    yield _block(pending, stack)


def table_scores(tables: Iterable[Block], rows: Rows) -> dict[str, float]:
    """Each score is a mean over tables. With one variable, the two-way scores are NaN."""
    sums, counted = np.zeros(len(SCORES)), np.zeros(len(SCORES))
    for cells, grids, two_way in tables:
        _compare(cells.original, cells.tally(rows), cells.bounds, grids, two_way, sums, counted)
    means = zip(SCORES, sums.tolist(), counted.tolist(), strict=True)
    return {name: total / count if count else np.nan for name, total, count in means}


def _grid(table: tuple[Numbered, ...]) -> int:
    return prod(column.levels for column in table)


def _block(tables: list[tuple[Numbered, ...]], stack: Stack) -> Block:
    held = [table if _grid(table) <= len(stack.people) else (combine(table),) for table in tables]
    grids = np.array([_grid(table) for table in tables], dtype=float)
    return Block(lay_out(held, stack.size), grids, np.array([len(table) == 2 for table in tables]))


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _compare(
    original: np.ndarray,
    released: np.ndarray,
    bounds: np.ndarray,
    grids: np.ndarray,
    two_way: np.ndarray,
    sums: np.ndarray,
    counted: np.ndarray,
) -> None:
    """Add each table's scores to `sums`. The files have n and k records, as any table shows."""
    n, k = 0.0, 0.0
    for cell in range(bounds[1]):
        n += original[cell]
        k += released[cell]
    share = k / (n + k)
    for table in range(len(grids)):
        ratios, occupied, squares = 0.0, 0.0, 0.0
        for cell in range(np.uint64(bounds[table]), np.uint64(bounds[table + 1])):
            first, second = original[cell] * k, released[cell] * n
            both = float(original[cell] + released[cell])
            ratios += min(first, second) / max(first, second, 1.0)
            occupied += min(both, 1.0)
            squares += (released[cell] - share * both) ** 2 / max(both, 1.0)
        way = TWO_WAY if two_way[table] else ONE_WAY
        # A cell that is empty in both files scores 1.
        sums[way] += (ratios + (grids[table] - occupied)) / grids[table]
        counted[way] += 1
        if two_way[table]:
            sums[OCCUPIED] += ratios / occupied
            sums[PMSE] += squares / (n + k)
            counted[OCCUPIED] += 1
            counted[PMSE] += 1
            if occupied > 1:
                sums[PMSE_RATIO] += squares / ((occupied - 1) * (1 - share) ** 2 * share)
                counted[PMSE_RATIO] += 1
