"""Blur the values that few people hold, before a synthesiser can copy them."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from replication.reading.categories import in_order
from replication.reading.levels import encode
from replication.study import POOLED, SMALLEST_SHOWN, Study
from replication.synthesis.columns import is_missing
from replication.synthesis.draws import stream
from replication.synthesis.smoothing import smooth

CANDIDATES = 2000
"""How many records are searched for those most like one that needs a new category."""

log = logging.getLogger("replication")


def protect(people: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The same people, with rare numbers smoothed and rare categories pooled. Blanks stay.

    The result does not depend on the user's seed, so many runs cannot average the blur away.
    """
    rng, protected = stream(0, "protection"), people.copy(deep=False)
    for name in people:
        if name in study.numeric:
            protected[name], action = _smooth(people[name], study, rng)
        else:
            action = _pool(protected, name, study, rng)
        if action and name not in study.computed:
            log.warning("%s: %s.", name, action)
    return protected


def without_rare_labels(people: pd.DataFrame, study: Study) -> Study:
    """A rare value's label would name it, as when Stata has encoded a column of text."""
    labels = {}
    for name, given in study.labels.items():
        counts = people[name].value_counts()
        rare = {*counts.index[counts.between(1, SMALLEST_SHOWN - 1)]}
        labels[name] = {code: label for code, label in given.items() if code not in rare}
    return replace(study, labels=labels)


def confine(release: pd.DataFrame, people: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Keep a user's own method within the protected tails. Ours draw only what they are given."""
    confined = {}
    for name in study.numeric:
        drawn, given = (f[name].mask(is_missing(f[name], name, study)) for f in (release, people))
        confined[name] = drawn.clip(given.min(), given.max()).fillna(release[name])
    return release.assign(**confined)


def follow(
    release: pd.DataFrame, people: pd.DataFrame, study: Study, rng: np.random.Generator
) -> pd.DataFrame:
    """Add the derived variables, from a random one of the protected people with the same parent.

    A pooled parent no longer fixes what is derived from it. This way it keeps its distribution.
    """
    derived = {}
    for parent in dict.fromkeys(study.derived.values()):
        known, wanted = encode(people[parent]), encode(release[parent])
        places = known.levels.get_indexer(wanted.levels)
        if parent in study.numeric:  # A smoothed number follows the nearest real one.
            nearest = known.levels.dropna().get_indexer(wanted.levels.fillna(0), method="nearest")
            places = np.where((places < 0) & wanted.levels.notna(), nearest, places)
        level = places[wanted.codes]
        sizes = np.bincount(known.codes, minlength=len(known.levels))
        places = sizes.cumsum()[level] - 1 - rng.integers(sizes[level].clip(1))
        donors = np.where(level < 0, -1, np.argsort(known.codes, kind="stable")[places])
        for name in study.derived:
            if study.derived[name] == parent:
                derived[name] = people[name].array.take(donors, allow_fill=True)
    return release.assign(**derived)[list(study.columns)]


def _smooth(column: pd.Series, study: Study, rng: np.random.Generator) -> tuple[np.ndarray, str]:
    codes, levels = encode(column)
    values = column.to_numpy(copy=True)
    rare = (np.bincount(codes)[codes] < SMALLEST_SHOWN) & ~np.isnan(values)
    present = ~is_missing(levels, column.name, study)[codes]
    if not rare.any():
        return values, ""
    values[rare] = np.nan
    if present.sum() < SMALLEST_SHOWN or not rare[present].any():
        return values, f"values that fewer than {SMALLEST_SHOWN} records hold were blanked"
    before = column.to_numpy()[present]
    values[present] = smooth(before, rng)
    if column.name in study.dates:
        return values, "rare dates were moved to others near them"
    moved = (values[present].mean() - before.mean()) / abs(before).mean()
    return values, f"rare numbers were smoothed, which moved the mean by {moved:+z.0%}"


def _pool(people: pd.DataFrame, name: str, study: Study, rng: np.random.Generator) -> str:
    """Rare categories leave the dtype too, where their names would be as plain to see."""
    codes, categories = people[name].array.codes, people[name].dtype.categories
    counts = np.bincount(codes[codes >= 0], minlength=len(categories))
    rare = counts < SMALLEST_SHOWN
    few = np.append(rare, False)[codes]
    if few.sum() >= SMALLEST_SHOWN:
        home, action = POOLED, f"rare categories were pooled as {POOLED!r}"
    elif rare.all():
        home, action = None, f"it was blanked, since under {SMALLEST_SHOWN} records have a value"
    else:
        # A pool this small would point at its members as surely as their own categories.
        home, action = None, "the few records in rare categories drew one of the others"
        donors = np.arange(len(people))
        donors[few] = _alike(people, name, few, rng)
        for each in name, *(child for child in study.derived if study.derived[child] == name):
            people[each] = people[each].array.take(donors)
    renamed = [home if gone else category for category, gone in zip(categories, rare, strict=True)]
    kept = in_order(renamed)
    places = np.append(kept.get_indexer(pd.Index(renamed, dtype=object)), -1)
    people[name] = pd.Categorical.from_codes(places[people[name].array.codes], kept)
    return action if few.any() else ""


def _alike(people: pd.DataFrame, name: str, few: np.ndarray, rng: np.random.Generator) -> list[int]:
    """For each of the few, one of the ten records that are most like it by Gower's distance."""
    if not few.any():
        return []
    others = rng.permutation(np.flatnonzero(~few & people[name].notna()))[:CANDIDATES]
    distance = np.zeros((few.sum(), len(others)))
    for _, column in people.take([*np.flatnonzero(few), *others]).items():
        codes, levels = encode(column)
        gaps = abs(codes[: few.sum(), None] - codes[few.sum() :])
        distance += gaps / len(levels) if column.dtype == float else gaps > 0
    nearest = distance.argsort(axis=1, kind="stable")[:, :SMALLEST_SHOWN]
    return [others[rng.choice(row)] for row in nearest]
