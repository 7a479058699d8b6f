"""One variable's tree: fitted to original records, then drawn from for synthetic ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replication.synthesis import kernels
from replication.synthesis.columns import Column
from replication.synthesis.kernels import Levels, Patterns, Scratch, Tree


class Training(NamedTuple):
    """Records sorted so that those alike on the first steps lie together."""

    records: np.ndarray
    differs: np.ndarray
    """The first step on which each record differs from the one before."""


def levels_of(columns: Sequence[Column], codes_as_numbers: bool = False) -> Levels:
    """The columns as the kernels see them."""
    values = [c.values if c.numeric else np.arange(len(c.values)) for c in columns]
    return Levels(
        np.cumsum([0, *map(len, values)]),
        np.concatenate(values, dtype=float),
        np.array([column.numeric or codes_as_numbers for column in columns]),
    )


def arrange(codes: np.ndarray, levels: Levels) -> Training:
    """Sort on as many steps as fit in one integer beside the row number."""
    steps, size = codes.shape
    key, room = np.zeros(size, np.uint64), 2 ** (64 - size.bit_length())
    for column, count in zip(codes, np.diff(levels.starts).tolist(), strict=True):
        room //= count
        if not room:
            break
        key *= count
        key += column
    key <<= size.bit_length()
    key |= np.arange(size, dtype=np.uint64)
    key.sort()
    key &= 2 ** size.bit_length() - 1
    training = Training(np.empty((size, steps), np.uint16), np.zeros(size, np.int16))
    kernels.merge(codes, key, *training)
    return training


def fit(
    training: Training,
    levels: Levels,
    step: int,
    column: Column,
    min_leaf: int,
    cp: float | None,
    weights: np.ndarray | None = None,
) -> Tree:
    """The tree of one step on those before it. With no `cp` it is not pruned."""
    data = _patterns(training, step, column.gated, weights)
    size, patterns, cells = int(data.weight.sum()), len(data.weight), levels.starts[step]
    classes = 1 if column.numeric else len(column.values)
    most_nodes = 2 * min(patterns, size // min_leaf) + 1
    # A record can be in the smaller child of a split only so often. Untouched memory is free.
    tree = Tree(
        np.zeros((most_nodes, 6), np.int32),
        np.empty(size * (int(cells).bit_length() + 2), np.uint16),
        np.empty(size, np.uint16),
    )
    if not size:
        return tree
    work = Scratch(
        rows=np.arange(patterns, dtype=np.uint32),
        spare=np.empty(patterns, np.uint32),
        sums=np.zeros(cells * classes),
        sizes=np.zeros(cells),
        side=np.zeros(cells, np.uint8),
        present=np.empty(cells, np.uint32),
        scores=np.empty(cells),
        counts=np.empty(step, np.int64),
        bounds=np.empty(step),
        varying=np.tile(np.arange(step, dtype=np.uint16), (kernels.DEEPEST + 1, 1)),
        classes=np.empty((3, classes)),
        risk=np.empty(most_nodes),
    )
    price = -1.0 if cp is None else float(cp)
    nodes, sets = kernels.grow(data, levels, column.numeric, min_leaf, price, tree, work, _stack())
    return Tree(tree.nodes[:nodes].copy(), tree.sets[:sets].copy(), tree.donors)


def descend(tree: Tree, codes: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Group `index` by leaf, in place. Gives each leaf's node, and its start and end in `index`."""
    leaves = np.empty((len(tree.nodes), 3), np.int64)
    side = np.zeros(2**16, np.uint8)
    return leaves[
        : kernels.descend(tree, codes, index, np.empty_like(index), side, leaves, _stack())
    ]


def _patterns(training: Training, step: int, gated: bool, weights: np.ndarray | None) -> Patterns:
    records = training.records
    rows = np.flatnonzero(training.differs <= step)
    if weights is None:
        weight = np.diff(rows, append=len(records))
    else:
        weight = np.add.reduceat(weights, rows)
    if gated:
        weight[records[rows, step - 1] != 0] = 0
    rows, weight = rows[weight > 0], weight[weight > 0]
    target = records[rows, step]
    order = np.argsort(target, kind="stable")
    predictors = np.ascontiguousarray(records.take(rows[order], axis=0)[:, :step])
    return Patterns(predictors, target[order], weight[order].astype(np.int32))


def _stack() -> np.ndarray:
    return np.empty((kernels.DEEPEST + 2, 5), np.int64)
