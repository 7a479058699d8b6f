"""Swap drawn values within leaves, until each two-way table is close to the original's.

A tree runs out of records before it reaches the weaker predictors and the small groups, so it
flattens their rates. A swap within a leaf puts them back, and keeps all that the tree knows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from replication.reading.study import SMALLEST_SHOWN
from replication.synthesis.columns import Column, quantile_bands
from replication.synthesis.kernels import kernel

BANDS = 20
ROUNDS = 2
ADD, REMOVE = 0, 1


class Margins(NamedTuple):
    """The original's two-way tables, with numeric variables in bands."""

    bands: list[np.ndarray]
    """For each step, the band of each level. A category is its own band."""
    starts: np.ndarray
    """The first row of each step's bands in the tables."""
    tables: list[np.ndarray]
    """For each step, the counts of every earlier step's bands by its own."""


def margins_of(codes: np.ndarray, columns: Sequence[Column]) -> Margins:
    """Count the original."""
    margins = Margins([], np.zeros(len(columns) + 1, np.uint32), [])
    banded = np.empty(codes.shape[::-1], np.uint16)
    for step, column in enumerate(columns):
        rows = np.arange(len(banded), dtype=np.uint32)
        rows = rows[codes[step - 1] == 0] if column.gated else rows
        bands = np.arange(len(column.values), dtype=np.uint16)
        if column.numeric and len(bands) > BANDS:
            bands[:] = quantile_bands(np.bincount(codes[step, rows]), BANDS)
        banded[:, step] = classes = bands.take(codes[step])
        table = np.zeros((margins.starts[step], bands[-1] + 1), np.int32)
        _count(banded, margins.starts[:step], rows, classes, table)
        margins.bands.append(bands)
        margins.tables.append(table)
        margins.starts[step + 1] = sum(table.shape)
    return margins


def calibrate(
    margins: Margins,
    step: int,
    leaves: np.ndarray,
    rows: np.ndarray,
    index: np.ndarray,
    banded: np.ndarray,
    drawn: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Improve `drawn` in place, and add it to `banded`, the synthetic records so far.

    `index` holds `rows`, grouped by leaf. The loss is a chi-squared distance between the tables.
    """
    classes, starts = margins.bands[step].take(drawn), margins.starts[:step]
    counts = np.zeros_like(margins.tables[step])
    _count(banded, starts, rows, classes, counts)
    wanted = _aims(margins.tables[step], counts)
    excess, weight = counts - wanted, 1 / (wanted + SMALLEST_SHOWN)
    costs = np.stack([weight * (0.5 + excess), weight * (0.5 - excess)], axis=-1, dtype=np.float32)
    for _ in range(ROUNDS):
        # The first leaves visited make most of the correction, so none is always first.
        chances = rng.random(len(index), np.float32)
        _swap(
            leaves[rng.permutation(len(leaves))],
            index,
            chances,
            banded,
            starts,
            classes,
            costs,
            drawn,
        )
    banded[:, step] = classes


def _aims(original: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The counts that the original's row percentages imply, except in its small cells.

    Aiming at those would copy the people in them. They share what is left of their row as the tree
    shared it. Only a cell that is empty where many would be expected is aimed at zero.
    """
    totals, drawn = original.sum(axis=1, keepdims=True), counts.sum(axis=1, keepdims=True)
    expected = totals * original.sum(axis=0) / max(original.sum(), 1)
    small = (original < SMALLEST_SHOWN) & ((original > 0) | (expected < SMALLEST_SHOWN))
    aims = original * (drawn / totals.clip(1))
    shares = small * (counts + 0.01)  # evenly, if the tree drew none of them
    shares /= shares.sum(axis=1, keepdims=True).clip(0.01)
    return np.where(small, shares * aims.sum(axis=1, where=small, keepdims=True), aims)


@kernel
def _count(
    banded: np.ndarray, starts: np.ndarray, rows: np.ndarray, classes: np.ndarray, table: np.ndarray
) -> None:
    for row in rows:
        column = classes[row]
        for step in range(len(starts)):
            table[unsigned(starts[step] + banded[row, unsigned(step)]), column] += 1


@kernel
def _swap(
    leaves: np.ndarray,
    index: np.ndarray,
    chances: np.ndarray,
    banded: np.ndarray,
    starts: np.ndarray,
    classes: np.ndarray,
    costs: np.ndarray,
    drawn: np.ndarray,
) -> None:
    """Offer each record the value of another in its leaf. They swap if that lowers the loss."""
    for leaf in range(len(leaves)):
        low, high = leaves[leaf, 1], leaves[leaf, 2]
        for place in range(low, high):
            one, other = index[place], index[unsigned(low + int(chances[place] * (high - low)))]
            mine, yours = classes[one], classes[other]
            if mine == yours:
                continue
            change = np.float32(0)
            for step in range(len(starts)):
                here = unsigned(starts[step] + banded[one, unsigned(step)])
                there = unsigned(starts[step] + banded[other, unsigned(step)])
                change += np.float32(here != there) * (
                    (costs[here, mine, REMOVE] + costs[here, yours, ADD])
                    + (costs[there, yours, REMOVE] + costs[there, mine, ADD])
                )
            if change >= 0:
                continue
            for row, lost, gained in ((one, mine, yours), (other, yours, mine)):
                for step in range(len(starts)):
                    band = unsigned(starts[step] + banded[row, unsigned(step)])
                    for column, sign in ((lost, np.float32(-1)), (gained, np.float32(1))):
                        shift = sign * (costs[band, column, ADD] + costs[band, column, REMOVE])
                        costs[band, column, ADD] += shift
                        costs[band, column, REMOVE] -= shift
                classes[row] = gained
            drawn[one], drawn[other] = drawn[other], drawn[one]
