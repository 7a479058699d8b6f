"""Merge the records that a tree cannot tell apart, so that it handles each pattern only once."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from replication.synthesis.compiling import kernel
from replication.synthesis.kernels import Levels, Patterns


class Training(NamedTuple):
    """Records sorted so that those alike on the first steps lie together."""

    records: np.ndarray
    differs: np.ndarray
    """The first step on which each record differs from the one before."""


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
    _merge(codes, key, *training)
    return training


def patterns_of(training: Training, step: int, gated: bool, weights: np.ndarray | None) -> Patterns:
    """The records that are distinct up to `step`. One sort serves the trees of all the steps."""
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


@kernel
def _merge(codes: np.ndarray, order: np.ndarray, records: np.ndarray, differs: np.ndarray) -> None:
    """Lay the records out by row, and note where each first differs from the one before."""
    steps = len(codes)
    for step in range(steps):
        column = codes[step]
        for row in range(len(order)):
            records[row, step] = column[unsigned(order[row])]
    for row in range(1, len(order)):
        step = 0
        while step < steps and records[row, step] == records[row - 1, step]:
            step += 1
        differs[row] = step
