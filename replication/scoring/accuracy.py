"""Whether a release keeps the original's strong associations, and whether it copies its noise."""

from itertools import combinations, islice
from math import ceil, comb

import numpy as np
import pandas as pd

from replication.scoring.counting import stack
from replication.scoring.rounding import at_nearest
from replication.scoring.tables import blocks
from replication.study import Study

BANDS, MOST_UNBANDED = 8, 10
MOST_LEVELS, MOST_TABLES = 50, 1_200
SMALLEST_CELL, SMALLEST_Z = 20, 4
TOLERANCE = 1.5
SMALL_CELLS = (10, 30)


def holding(original: pd.DataFrame, release: pd.DataFrame, study: Study, ways: int) -> float:
    """The share of tables whose strongest contrast holds."""
    kept = contrasts_kept(original, release, study, ways)
    return float(np.mean(kept)) if kept else np.nan


def contrasts_kept(
    original: pd.DataFrame, release: pd.DataFrame, study: Study, ways: int, most: int = MOST_TABLES
) -> list[bool]:
    """For each of `most` tables, whether its strongest contrast keeps from 2/3 to 3/2 of its size.

    A contrast is a log odds ratio against the commonest levels or, in three ways, a difference of
    two. A table counts only if the original has one that is clear.
    """
    frames = [_coarse(frame, original, study) for frame in (original, release)]
    columns = [c.codes for c in stack(frames, study.variables).columns.values()]
    ranked = [_ranked(codes, len(original)) for codes in columns]
    file = np.repeat([0, 1], [len(original), len(release)])
    kept = []
    step = ceil(comb(len(ranked), ways) / most) or 1
    for table in islice(combinations(ranked, ways), 0, None, step):
        cells, shape = file, [2]
        for ranks, levels in table:
            cells, shape = cells * levels + ranks, [*shape, levels]
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        counts = counts[:, *[slice(-1)] * ways]
        effects = _contrasts(np.log(counts + 0.5), -1)
        variances = _contrasts(np.where(counts < SMALLEST_CELL, np.inf, 1 / (counts + 0.5)), 1)
        z = abs(effects[0]) / np.sqrt(variances[0])
        if z.max(initial=0) >= SMALLEST_Z:
            real, released = effects[:, z.argmax()]
            kept.append(1 / TOLERANCE < released / real < TOLERANCE)
    return kept


def exact_cells(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> float:
    """The share of small two-way cells whose count the release gives, once scaled to size."""
    numbers = {name: at_nearest(release[name], original[name], study) for name in study.numeric}
    stacked = stack([original, release.assign(**numbers)], study.variables)
    same = []
    for cells, _, two_way in blocks(stacked):
        small = np.repeat(two_way, np.diff(cells.bounds))
        small &= (cells.original >= SMALL_CELLS[0]) & (cells.original <= SMALL_CELLS[1])
        released = cells.tally(stacked.release)[small] * (len(original) / len(release))
        same.extend(released.round() == cells.original[small])
    return float(np.mean(same)) if same else np.nan


def _coarse(frame: pd.DataFrame, original: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Each number becomes the lower limit of its band. Blanks and missing codes stay apart."""
    numbers = {}
    for name in study.numeric:
        missing = study.missing.get(name, ())
        known = original[name][~original[name].isin(missing)].dropna()
        numbers[name] = values = at_nearest(frame[name], original[name], study)
        if known.nunique() > MOST_UNBANDED:
            limits = np.quantile(known, np.arange(BANDS) / BANDS)
            banded = limits[np.digitize(values, limits) - 1]
            numbers[name] = values.where(values.isna() | values.isin(missing), banded)
    return frame.assign(**numbers)


def _ranked(codes: np.ndarray, size: int) -> tuple[np.ndarray, int]:
    """Levels from the original's commonest down. The last takes all that are too rare to use."""
    counts = np.bincount(codes[:size], minlength=int(codes.max()) + 1)
    used = min(int(np.sum(counts >= SMALLEST_CELL)), MOST_LEVELS)
    ranks = np.argsort(-counts, kind="stable").argsort()
    return np.minimum(ranks, used)[codes], used + 1


def _contrasts(tables: np.ndarray, sign: int) -> np.ndarray:
    """Along each axis of each file's table, add `sign` times the first level to the others."""
    for axis in range(1, tables.ndim):
        first, rest = np.split(tables, [1], axis)
        tables = rest + sign * first
    return tables.reshape(2, -1)
