"""Sequential CART synthesis: a tree for each variable, fitted once and drawn from many times."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from replication.errors import InputError, suggestion
from replication.reading.study import Study
from replication.synthesis import kernels, trees
from replication.synthesis.columns import Column, to_codes, to_people
from replication.synthesis.kernels import Levels, Tree

SMALLEST_PIECE = 100


@dataclass(frozen=True)
class Cart:
    """The settings of CART. The defaults are synthpop's; `book/methods/synthesis.md` has each."""

    cp: float = 1e-8
    min_leaf: int = 5
    prune: bool = True
    pieces: int = 1
    proper: bool = False
    order: tuple[str, ...] = ()
    codes_as_numbers: bool = False
    balanced: bool = False

    def __call__(
        self, original: pd.DataFrame, study: Study, m: int, rows: int, seed: int
    ) -> Iterator[pd.DataFrame]:
        codes, columns = to_codes(original, study, _visit(self.order, study))
        levels = trees.levels_of(columns, self.codes_as_numbers)
        count = piece_count(len(original), self.pieces)
        if count > 1:
            shuffled = np.random.default_rng(seed).permutation(len(original))
            parts = [codes.take(part, axis=1) for part in np.array_split(shuffled, count)]
        else:
            parts = [codes]
        pieces = [trees.arrange(part, levels) for part in parts]
        job = Job(self, columns, levels, original.dtypes, rows, seed)
        if self.proper:
            return in_batches(_refit_and_draw, (job, pieces), m)
        # The last trees are the slowest, so they start first.
        shared = job, pieces
        tasks = (delayed(_fit)(shared, step) for step in reversed(range(len(columns))))
        return in_batches(_draw, (job, Parallel(prefer="threads")(tasks)[::-1]), m)


class Job(NamedTuple):
    settings: Cart
    columns: tuple[Column, ...]
    levels: Levels
    dtypes: pd.Series
    rows: int
    seed: int


def piece_count(records: int, pieces: int) -> int:
    """The pieces asked for, or fewer if they would be too small to grow a tree."""
    return max(1, min(pieces, records // SMALLEST_PIECE))


def in_batches(draw: Callable[..., pd.DataFrame], shared: object, m: int) -> Iterator[pd.DataFrame]:
    """One draw for each worker at a time, so that releases do not pile up in memory."""
    workers = effective_n_jobs(None)
    for first in range(0, m, workers):
        numbers = range(first, min(first + workers, m))
        yield from Parallel(prefer="threads")(delayed(draw)(shared, number) for number in numbers)


def _visit(order: tuple[str, ...], study: Study) -> list[str]:
    for name in order:
        if name not in study.variables:
            hint = suggestion(name, study.variables)
            raise InputError(f"The order names {name!r}, which is not synthesised. {hint}")
    return list(dict.fromkeys((*order, *study.variables)))


def _fit(shared: tuple[Job, list[trees.Training]], step: int, draw: int = 0) -> list[Tree]:
    """One step's tree in each piece."""
    job, pieces = shared
    settings, column = job.settings, job.columns[step]
    rng = np.random.default_rng([job.seed, draw + 1, step + 1])
    cp = settings.cp if settings.prune else None
    fitted = []
    for piece in pieces:
        weights = None
        if settings.proper:
            pool = np.arange(len(piece.records))
            pool = pool[piece.records[:, step - 1] == 0] if column.gated else pool
            weights = np.bincount(rng.choice(pool, len(pool)), minlength=len(piece.records))
        fitted.append(trees.fit(piece, job.levels, step, column, settings.min_leaf, cp, weights))
    return fitted


def _refit_and_draw(shared: tuple[Job, list[trees.Training]], draw: int) -> pd.DataFrame:
    job = shared[0]
    return _draw((job, [_fit(shared, step, draw) for step in range(len(job.columns))]), draw)


def _draw(shared: tuple[Job, list[list[Tree]]], draw: int) -> pd.DataFrame:
    job, fitted = shared
    rng = np.random.default_rng([job.seed, draw + 1])
    codes = np.zeros((len(job.columns), job.rows), np.uint16)
    # Pieces take turns, so that a release with fewer rows than pieces favours none.
    parts = np.array_split(np.arange(job.rows, dtype=np.uint32), len(fitted[0]))
    for piece, rows in zip(rng.permutation(len(parts)), parts, strict=True):
        for step, column in enumerate(job.columns):
            tree = fitted[step][piece]
            index = rows[codes[step - 1, rows] == 0] if column.gated else rows.copy()
            seed = int(rng.integers(2**62))
            leaves = trees.descend(tree, codes, index)
            kernels.donate(tree, leaves, index, job.settings.balanced, seed, codes[step])
    return to_people(codes, job.columns, job.dtypes, rng)
