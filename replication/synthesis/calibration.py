"""Swap drawn values within leaves, until each two-way table is close to the original's.

A tree runs out of records before it reaches the weaker predictors and the small groups, so it
flattens their rates. A swap within a leaf puts them back, and keeps all that the tree knows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from replication.study import SMALLEST_SHOWN
from replication.synthesis.columns import Column, quantile_bands
from replication.synthesis.compiling import kernel
from replication.synthesis.trees import Leaves

BANDS = 20
ROUNDS = 2
ADD, REMOVE = 0, 1
"""A cell has two costs: the change in the loss if it gains a record, and if it loses one."""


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
        rows = codes[step - 1] == 0 if column.gated else slice(None)
        bands = np.arange(len(column.values), dtype=np.uint16)
        if column.numeric and len(bands) > BANDS:
            bands[:] = quantile_bands(np.bincount(codes[step, rows]), BANDS)
        banded[:, step] = classes = bands.take(codes[step])
        table = np.zeros((margins.starts[step], bands[-1] + 1), np.int32)
        _count(banded[rows], margins.starts[:step], classes[rows], table)
        margins.bands.append(bands)
        margins.tables.append(table)
        margins.starts[step + 1] = sum(table.shape)
    return margins


def calibrate(
    margins: Margins,
    step: int,
    leaves: Leaves,
    index: np.ndarray,
    banded: np.ndarray,
    drawn: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Improve `drawn` in place, and add it to `banded`, the synthetic records so far.

    `index` is grouped by leaf. The loss is a chi-squared distance between the tables.
    """
    # Copied in order of leaf, the records that might swap lie together in the processor's cache.
    records, values = np.empty((len(index), step), banded.dtype), drawn.take(index)
    _gather(banded, index, records)
    bands, starts = margins.bands[step], margins.starts[:step]
    classes, counts = bands.take(values), np.zeros_like(margins.tables[step])
    _count(records, starts, classes, counts)
    wanted = _aims(margins.tables[step], counts)
    excess, weight = counts - wanted, 1 / (wanted + SMALLEST_SHOWN)
    costs = np.stack([weight * (0.5 + excess), weight * (0.5 - excess)], axis=-1, dtype=np.float32)
    for _ in range(ROUNDS):
        chances = rng.random(len(index), np.float32)
        # The first leaves visited make most of the correction, so none is always first.
        order = rng.permutation(len(leaves.nodes))
        lows, highs = leaves.starts[order], leaves.ends[order]
        _swap(lows, highs, chances, records, starts, classes, costs, values)
    drawn[index] = values
    banded[:, step] = bands.take(drawn)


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
def _gather(banded: np.ndarray, index: np.ndarray, records: np.ndarray) -> None:
    """Quicker than `take`, which would copy the later steps too."""
    for place, row in enumerate(index):
        for step in range(records.shape[1]):
            records[unsigned(place), unsigned(step)] = banded[row, unsigned(step)]


@kernel
def _count(records: np.ndarray, starts: np.ndarray, classes: np.ndarray, table: np.ndarray) -> None:
    for row in range(len(classes)):
        column = classes[row]
        for step in range(len(starts)):
            table[unsigned(starts[step] + records[row, unsigned(step)]), column] += 1


@kernel
def _swap(
    lows: np.ndarray,
    highs: np.ndarray,
    chances: np.ndarray,
    records: np.ndarray,
    starts: np.ndarray,
    classes: np.ndarray,
    costs: np.ndarray,
    values: np.ndarray,
) -> None:
    """Offer each record the value of another in its leaf. They swap if that lowers the loss."""
    for leaf in range(len(lows)):
        low, high = lows[leaf], highs[leaf]
        for place in range(low, high):
            one, other = unsigned(place), unsigned(low + int(chances[place] * (high - low)))
            mine, yours = classes[one], classes[other]
            if mine == yours:
                continue
            change = np.float32(0)
            for step in range(len(starts)):
                here = unsigned(starts[step] + records[one, unsigned(step)])
                there = unsigned(starts[step] + records[other, unsigned(step)])
                change += np.float32(here != there) * (
                    (costs[here, mine, REMOVE] + costs[here, yours, ADD])
                    + (costs[there, yours, REMOVE] + costs[there, mine, ADD])
                )
            if change >= 0:
                continue
            for row, lost, gained in ((one, mine, yours), (other, yours, mine)):
                for step in range(len(starts)):
                    band = unsigned(starts[step] + records[row, unsigned(step)])
                    # A cell's two costs add up to its weight, which is how far a record moves each.
                    for column, sign in ((lost, np.float32(-1)), (gained, np.float32(1))):
                        shift = sign * (costs[band, column, ADD] + costs[band, column, REMOVE])
                        costs[band, column, ADD] += shift
                        costs[band, column, REMOVE] -= shift
                classes[row] = gained
            values[one], values[other] = values[other], values[one]
