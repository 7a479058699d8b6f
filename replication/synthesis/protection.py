"""Remove the values that few people hold, before a synthesiser can copy them."""

import logging

import numpy as np
import pandas as pd

from replication.reading.codes import in_order
from replication.reading.coding import encode
from replication.reading.releases import POOLED
from replication.reading.study import SMALLEST_SHOWN, Study
from replication.synthesis.columns import is_missing

log = logging.getLogger("replication")


def protect(people: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The same people, with rare numbers smoothed and rare categories pooled. Blanks stay."""
    protected = {}
    for name, column in people.items():
        if name in study.numeric:
            protected[name] = smooth(column, column, study)
            changed = (protected[name] != column)[column.notna()].any()
            action = "values were smoothed, or top- and bottom-coded" if changed else ""
        else:
            protected[name], action = _pool(column)
        if action:
            log.warning(
                "%s: %s, since fewer than %d records hold each.", name, action, SMALLEST_SHOWN
            )
    return pd.DataFrame(protected, copy=False)


def smooth(values: pd.Series, original: pd.Series, study: Study) -> np.ndarray:
    """Replace each of `values` that is rare in the original by one that is common, or not in it."""
    codes, levels = encode(original)
    counts = np.bincount(codes, minlength=len(levels))
    present = ~is_missing(levels, original.name, study)
    safe = np.where(counts >= SMALLEST_SHOWN, levels, np.nan)
    if counts[present].sum() >= SMALLEST_SHOWN and counts[present].min() < SMALLEST_SHOWN:
        safe[present] = _grouped(levels[present].to_numpy(), counts[present])
    found = levels.get_indexer(values)
    return np.where(found < 0, values, safe[found])


def follow(
    release: pd.DataFrame, people: pd.DataFrame, study: Study, rng: np.random.Generator
) -> pd.DataFrame:
    """Add the derived variables, from a random one of the protected people with the same parent.

    A pooled parent no longer fixes what is derived from it. This way it keeps its distribution.
    """
    derived = {}
    for parent in dict.fromkeys(study.derived.values()):
        known, wanted = encode(people[parent]), encode(release[parent])
        level = known.levels.get_indexer(wanted.levels)[wanted.codes]
        sizes = np.bincount(known.codes, minlength=len(known.levels))
        places = sizes.cumsum()[level] - 1 - rng.integers(sizes[level].clip(1))
        donors = np.where(level < 0, -1, np.argsort(known.codes, kind="stable")[places])
        for name in study.derived:
            if study.derived[name] == parent:
                derived[name] = people[name].array.take(donors, allow_fill=True)
    return release.assign(**derived)[list(study.columns)]


def _pool(column: pd.Series) -> tuple[pd.Categorical, str]:
    """Rare categories leave the dtype too, where their names would be as plain to see."""
    codes, categories = column.array.codes, column.dtype.categories
    counts = np.bincount(codes[codes >= 0], minlength=len(categories))
    rare = counts < SMALLEST_SHOWN
    pooled = counts[rare].sum()
    if pooled >= SMALLEST_SHOWN:
        home, action = POOLED, f"rare categories were pooled as {POOLED!r}"
    elif rare.all():
        home, action = None, "all its categories were blanked"
    else:
        # A pool this small would point at its members as surely as their own categories.
        home, action = categories[counts.argmax()], "rare categories joined the commonest one"
    renamed = [home if few else category for category, few in zip(categories, rare, strict=True)]
    kept = in_order(renamed)
    places = np.append(kept.get_indexer(pd.Index(renamed, dtype=object)), -1)
    return pd.Categorical.from_codes(places[codes], kept), action if pooled else ""


def _grouped(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For distinct values in order: itself if common, otherwise a number near its group's mean.

    A run of rare values is cut into groups of ten records or more. One too short for that takes
    the nearest common values. Means are taken after top- and bottom-coding at the tenth record.
    """
    common = counts >= SMALLEST_SHOWN
    groups = _groups(counts)
    ends = np.searchsorted(counts.cumsum(), [SMALLEST_SHOWN, counts.sum() - SMALLEST_SHOWN + 1])
    low, high = np.sort(values[ends])
    sizes = np.bincount(groups, counts)
    means = np.bincount(groups, counts * values.clip(low, high)) / sizes
    # The middle of the gap that holds the mean is nobody's value. Rounding keeps it in that gap.
    first, last = np.sort(ends)
    above = np.searchsorted(values, means).clip(min(first + 1, last), last).clip(1)
    width = values[above] - values[above - 1]
    scale = 10.0 ** (1 - np.floor(np.log10(width)))
    smoothed = (np.round((values[above] - width / 2) * scale) / scale)[groups]
    # Two values that differ only by rounding error leave no gap.
    smoothed[np.isin(smoothed, values)] = np.nan
    short = common | (sizes < SMALLEST_SHOWN)[groups]
    if common.any():
        kept = values[common]
        smoothed[short] = kept[np.searchsorted((kept[1:] + kept[:-1]) / 2, values[short])]
    return smoothed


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
