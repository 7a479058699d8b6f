"""Sequential CART synthesis: a tree for each variable, fitted once and drawn from many times."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.study import Study
from replication.synthesis import raking, trees
from replication.synthesis.columns import Column, to_codes, to_people
from replication.synthesis.donors import donate, share_out
from replication.synthesis.draws import in_batches, stream
from replication.synthesis.kernels import Levels, Tree
from replication.synthesis.patterns import Training, arrange, patterns_of
from replication.workers import spread

SMALLEST_PIECE = 100
PAPER_PIECES, PAPER_PIECE_SIZE = 100, 11_161


@dataclass(frozen=True)
class Cart:
    """The settings of CART. The defaults are synthpop's; `book/methods/synthesis.md` has each."""

    cp: float = 1e-8
    min_leaf: int = 5
    """0 stands for `leaf_size` of each piece."""
    prune: bool = True
    pieces: int = 1
    """0 stands for the 2020 paper's pieces."""
    proper: bool = False
    order: tuple[str, ...] = ()
    fewest_first: bool = False
    codes_as_numbers: bool = False
    raked: bool = False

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
        groupings = raking.groupings_of(codes, columns) if self.raked else None
        job = Job(self, columns, levels, groupings, original.dtypes, rows, seed)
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
    groupings: raking.Groupings | None
    dtypes: pd.Series
    rows: int
    seed: int


class Fitted(NamedTuple):
    """One step's model in one piece."""

    tree: Tree
    halvings: raking.Halvings


def piece_count(records: int, pieces: int) -> int:
    """The pieces asked for, or fewer if they would be too small to grow a tree."""
    pieces = pieces or min(PAPER_PIECES, records // PAPER_PIECE_SIZE)
    return max(1, min(pieces, records // SMALLEST_PIECE))


def leaf_size(records: int) -> int:
    """20 records, but fewer in a file of under a thousand, and more in one of over 20,000."""
    root = records ** (1 / 3)
    return round(np.clip(20, 0.75 * root, 2 * root))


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


def _fit(shared: tuple[Job, list[Training]], step: int, draw: int = 0) -> list[Fitted]:
    """One step's model in each piece."""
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
        data = patterns_of(piece, step, column.gated, weights)
        tree = trees.fit(data, job.levels, column, min_leaf, cp)
        groupings = job.groupings if len(data.target) else None
        halvings = raking.fit(data, tree, groupings, column) if groupings else {}
        fitted.append(Fitted(tree, halvings))
    return fitted


def _refit_and_draw(shared: tuple[Job, list[Training]], draw: int) -> pd.DataFrame:
    job = shared[0]
    return _draw((job, [_fit(shared, step, draw) for step in range(len(job.columns))]), draw)


def _draw(shared: tuple[Job, list[list[Fitted]]], draw: int) -> pd.DataFrame:
    job, fitted = shared
    rng = stream(job.seed, "cart", draw)
    codes = np.zeros((len(job.columns), job.rows), np.uint16)
    # The pieces come in random order, so that a release with fewer rows than pieces favours none.
    parts = np.array_split(np.arange(job.rows, dtype=np.uint32), len(fitted[0]))
    for piece, part in zip(rng.permutation(len(parts)), parts, strict=True):
        models = [step[piece] for step in fitted]
        if not job.groupings:
            _draw_records(job.columns, models, codes, part, rng)
        elif len(part):
            patterns, counts = _draw_patterns(job.columns, job.groupings, models, len(part), rng)
            shuffled = rng.permutation(np.repeat(np.arange(len(counts)), counts))
            for step, values in enumerate(patterns):
                codes[step, part[0] : part[-1] + 1] = values.take(shuffled)
            del patterns, values
    return to_people(codes, job.columns, job.dtypes, rng)


def _draw_records(
    columns: tuple[Column, ...],
    models: list[Fitted],
    codes: np.ndarray,
    part: np.ndarray,
    rng: np.random.Generator,
) -> None:
    for step, (tree, _) in enumerate(models):
        index = part[codes[step - 1, part] == 0] if columns[step].gated else part.copy()
        leaves = trees.descend(tree, codes, index)
        donate(tree, leaves, index, int(rng.integers(2**62)), codes[step])


def _draw_patterns(
    columns: tuple[Column, ...],
    groupings: raking.Groupings,
    models: list[Fitted],
    size: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Records alike so far share their odds, so they are kept as one pattern and a count."""
    codes, counts = np.empty((0, 1), np.uint16), np.array([size], np.int32)
    for column, (tree, halvings) in zip(columns, models, strict=True):
        absent = codes[-1] != 0 if column.gated else np.zeros(len(counts), bool)
        rows, levels = np.flatnonzero(~absent), len(column.values)
        grouped, leaf = groupings.of(codes), trees.leaf_of(tree, codes)
        dealt = share_out(tree, halvings, levels, grouped, leaf, rows, counts[rows], rng)
        dealt.append((np.flatnonzero(absent), counts[absent], np.zeros(absent.sum(), np.uint16)))
        rows, counts, values = map(np.concatenate, zip(*dealt, strict=True))
        del grouped, dealt
        codes = codes.take(rows, axis=1)
        codes = np.vstack([codes, values])
    return codes, counts
