"""Sequential CART synthesis: a tree for each variable, fitted once and drawn from many times."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.study import Study
from replication.synthesis import trees
from replication.synthesis.calibration import Margins, calibrate, margins_of
from replication.synthesis.columns import Column, to_codes, to_people
from replication.synthesis.donors import donate
from replication.synthesis.draws import in_batches, stream
from replication.synthesis.kernels import Levels, Tree
from replication.synthesis.patterns import Training, arrange
from replication.workers import spread

SMALLEST_PIECE = 100


@dataclass(frozen=True)
class Cart:
    """The settings of CART. The defaults are synthpop's; `book/methods/synthesis.md` has each."""

    cp: float = 1e-8
    min_leaf: int = 5
    """0 stands for `leaf_size` of each piece."""
    prune: bool = True
    pieces: int = 1
    proper: bool = False
    order: tuple[str, ...] = ()
    fewest_first: bool = False
    codes_as_numbers: bool = False
    balanced: bool = False
    calibrated: bool = False

    def __post_init__(self) -> None:
        if self.proper and self.calibrated:
            raise InputError("Calibration would undo proper synthesis: turn `calibrated` off.")

    def __call__(
        self, original: pd.DataFrame, study: Study, m: int, rows: int, seed: int
    ) -> Iterator[pd.DataFrame]:
        codes, columns = to_codes(original, study, _visit(self, original, study))
        levels = trees.levels_of(columns, self.codes_as_numbers)
        count = piece_count(len(original), self.pieces)
        if count > 1:
            shuffled = stream(seed, "pieces").permutation(len(original))
            parts = [codes.take(part, axis=1) for part in np.array_split(shuffled, count)]
        else:
            parts = [codes]
        pieces = [arrange(part, levels) for part in parts]
        margins = margins_of(codes, columns) if self.calibrated else None
        job = Job(self, columns, levels, margins, original.dtypes, rows, seed)
        if self.proper:
            return in_batches(_refit_and_draw, (job, pieces), m)
        # The last trees are the slowest, so they start first.
        steps = [(step,) for step in reversed(range(len(columns)))]
        return in_batches(_draw, (job, spread(_fit, (job, pieces), steps)[::-1]), m)


class Job(NamedTuple):
    """What every fit and draw of one call shares."""

    settings: Cart
    columns: tuple[Column, ...]
    levels: Levels
    margins: Margins | None
    dtypes: pd.Series
    rows: int
    seed: int


def piece_count(records: int, pieces: int) -> int:
    """The pieces asked for, or fewer if they would be too small to grow a tree."""
    return max(1, min(pieces, records // SMALLEST_PIECE))


def leaf_size(records: int) -> int:
    """Leaves that grow with the file: 20 records in a thousand, and 200 in a million."""
    return round(2 * records ** (1 / 3))


def _visit(settings: Cart, original: pd.DataFrame, study: Study) -> list[str]:
    """The variables that `order` names, then the others."""
    for name in settings.order:
        if name not in study.variables:
            hint = suggestion(name, study.variables)
            raise InputError(f"The order names {name!r}, which is not synthesised. {hint}")
    others = list(study.variables)
    if settings.fewest_first:
        others.sort(key=lambda name: original[name].nunique(dropna=False))
    return list(dict.fromkeys((*settings.order, *others)))


def _fit(shared: tuple[Job, list[Training]], step: int, draw: int = 0) -> list[Tree]:
    """One step's tree in each piece."""
    job, pieces = shared
    settings, column = job.settings, job.columns[step]
    rng = stream(job.seed, "proper", draw, step)
    cp = settings.cp if settings.prune else None
    fitted = []
    for piece in pieces:
        weights = None
        if settings.proper:
            pool = np.arange(len(piece.records))
            pool = pool[piece.records[:, step - 1] == 0] if column.gated else pool
            weights = np.bincount(rng.choice(pool, len(pool)), minlength=len(piece.records))
        min_leaf = settings.min_leaf or leaf_size(len(piece.records))
        fitted.append(trees.fit(piece, job.levels, step, column, min_leaf, cp, weights))
    return fitted


def _refit_and_draw(shared: tuple[Job, list[Training]], draw: int) -> pd.DataFrame:
    job = shared[0]
    return _draw((job, [_fit(shared, step, draw) for step in range(len(job.columns))]), draw)


def _draw(shared: tuple[Job, list[list[Tree]]], draw: int) -> pd.DataFrame:
    job, fitted = shared
    rng = stream(job.seed, "cart", draw)
    codes = np.zeros((len(job.columns), job.rows), np.uint16)
    banded = np.empty((job.rows if job.margins else 0, len(job.columns)), np.uint16)
    # The pieces come in random order, so that a release with fewer rows than pieces favours none.
    parts = np.array_split(np.arange(job.rows, dtype=np.uint32), len(fitted[0]))
    for piece, part in zip(rng.permutation(len(parts)), parts, strict=True):
        for step, column in enumerate(job.columns):
            index = part[codes[step - 1, part] == 0] if column.gated else part.copy()
            tree, seed = fitted[step][piece], int(rng.integers(2**62))
            leaves = trees.descend(tree, codes, index)
            # The first variable is always left to chance, or a narrow file would come back whole.
            balanced = job.settings.balanced and step > 0
            donate(tree, leaves, index, balanced, seed, codes[step])
            if job.margins:
                calibrate(job.margins, step, leaves, index, banded, codes[step], rng)
    return to_people(codes, job.columns, job.dtypes, rng)
