"""Blur the numbers that few people hold, and keep their mean and their precision."""

import numpy as np

from replication.reading.quantities import decimals, precision_of
from replication.study import SMALLEST_SHOWN

DOMINANCE = 0.85
"""The most that two records may add to a tail's total, or its mean would give them away."""


def smooth(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each rare one of ten or more numbers, redrawn within a group of ten records or more."""
    precision, scale = precision_of(values), 10.0 ** decimals(np.unique(values))
    before = np.round(values * scale).astype(np.int64)
    levels, counts = np.unique(before, return_counts=True)
    common = levels[counts >= SMALLEST_SHOWN]
    units = -_top_coded(-_top_coded(before, rng), rng)

    levels, codes, counts = np.unique(units, return_inverse=True, return_counts=True)
    kept = np.isin(levels, common) | (counts >= SMALLEST_SHOWN)
    groups = _groups(np.where(kept, SMALLEST_SHOWN, counts))
    # A run too short to be a group takes the nearest values that are kept.
    short = ~kept & (np.bincount(groups, counts) < SMALLEST_SHOWN)[groups]
    nearest = levels[kept][np.searchsorted((levels[kept][1:] + levels[kept][:-1]) / 2, levels)]
    grouped = ~(kept | short)[codes]
    units = nearest[codes]
    units[grouped] = _draw(levels, counts, groups, groups[codes[grouped]], rng)
    return np.where(np.isin(units, common) & (units == before), values, precision(units / scale))


def _top_coded(units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The ten largest all become their mean, rounded down so that it is never the largest."""
    tenth = np.partition(units, -SMALLEST_SHOWN)[-SMALLEST_SHOWN]
    tail = rng.permutation(np.flatnonzero(units >= tenth))
    tail = tail[units[tail].argsort(kind="stable")[-SMALLEST_SHOWN:]]
    excess = units[tail] - tenth
    mean = min(excess.sum(), excess[:-2].sum() / (1 - DOMINANCE)) / SMALLEST_SHOWN
    step = np.gcd.reduce(units[tail]) or 1
    coded = units.copy()
    coded[tail] = tenth + int(mean // step) * step
    return coded


def _draw(
    levels: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray,
    wanted: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """A number in each wanted group's range, as round as its members, and with their mean."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    low, high, step = (f.reduceat(levels, starts)[wanted] for f in (np.minimum, np.maximum, np.gcd))
    mean = (np.bincount(groups, counts * levels.astype(float)) / np.bincount(groups, counts))[
        wanted
    ]
    end = np.where(rng.uniform(low, high) < mean, high, low)
    drawn = mean + (end - mean) * rng.random(len(wanted))
    return (np.floor(drawn / step + rng.random(len(wanted))) * step).clip(low, high)


def _groups(counts: np.ndarray) -> np.ndarray:
    """Number the groups. What is left at the end of a run joins the group before it."""
    starts, held, in_run = np.zeros(len(counts), dtype=bool), 0, False
    opened = 0
    for place, count in enumerate([*counts.tolist(), SMALLEST_SHOWN]):
        if count >= SMALLEST_SHOWN:
            if in_run and 0 < held < SMALLEST_SHOWN:
                starts[opened] = False
            starts[place : place + 1], held, in_run = True, 0, False
        elif held == 0 or held >= SMALLEST_SHOWN:
            starts[place], opened, in_run, held = True, place, held > 0, count
        else:
            held += count
    return starts.cumsum() - 1
