"""One variable's tree: fitted to original records, then drawn from for synthetic ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replication.synthesis import kernels
from replication.synthesis.columns import Column
from replication.synthesis.kernels import Levels, Patterns, Scratch, Tree


class Leaves(NamedTuple):
    """The leaves that some records reach, and where each one's records lie in their index."""

    nodes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def levels_of(columns: Sequence[Column], codes_as_numbers: bool = False) -> Levels:
    """The columns as the kernels see them."""
    values = [c.values if c.numeric else np.arange(len(c.values)) for c in columns]
    return Levels(
        np.cumsum([0, *map(len, values)]),
        np.concatenate(values, dtype=float),
        np.array([column.numeric or codes_as_numbers for column in columns]),
    )


def fit(data: Patterns, levels: Levels, column: Column, min_leaf: int, cp: float | None) -> Tree:
    """The tree of one step on those before it. With no `cp` it is not pruned."""
    step = data.predictors.shape[1]
    size, patterns, cells = int(data.weight.sum()), len(data.weight), levels.starts[step]
    classes = 1 if column.numeric else len(column.values)
    most_nodes = 2 * min(patterns, size // min_leaf) + 1
    # A record can be in the smaller child of a split only so often. Untouched memory is free.
    tree = Tree(
        np.zeros((most_nodes, len(kernels.NODE_FIELDS)), np.int32),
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
        classes=np.empty((len(kernels.CLASS_ROWS), classes)),
        risk=np.empty(most_nodes),
    )
    price = -1.0 if cp is None else float(cp)
    nodes, sets = kernels.grow(data, levels, column.numeric, min_leaf, price, tree, work, _stack())
    return Tree(tree.nodes[:nodes].copy(), tree.sets[:sets].copy(), tree.donors)


def descend(tree: Tree, codes: np.ndarray, index: np.ndarray) -> Leaves:
    """Group `index`, some of the records in `codes`, by leaf, in place."""
    leaves = np.empty((len(tree.nodes), len(Leaves._fields)), np.int64)
    side = np.zeros(np.iinfo(codes.dtype).max + 1, np.uint8)
    reached = kernels.descend(tree, codes, index, np.empty_like(index), side, leaves, _stack())
    return Leaves(*leaves[:reached].T.copy())


def leaf_of(tree: Tree, codes: np.ndarray) -> np.ndarray:
    """The leaf of each record, with the leaves numbered from 0."""
    index = np.arange(codes.shape[1], dtype=np.uint32)
    nodes, starts, ends = descend(tree, codes, index)
    numbers = np.cumsum(tree.nodes[:, kernels.CHILD] == 0, dtype=np.uint32)
    leaf = np.empty_like(index)
    leaf[index] = np.repeat(numbers[nodes] - 1, ends - starts)
    return leaf


def _stack() -> np.ndarray:
    return np.empty((kernels.DEEPEST + 2, len(kernels.STACK_FIELDS)), np.int64)
