"""Make every record of a release a possible person, and move as little as will do."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.relations import Relations, unpacked
from replication.study import SMALLEST_SHOWN
from replication.study.expressions import expression

REACHES = np.geomspace(0.02, 2000, 150).clip(max=1)
"""In each round, how far a partner may be from a record, as a share of all in order."""
FEW = 0.002
"""So small a share of records may borrow values at once, which is quicker and bends nothing."""
MOST_REPLACED = 0.05


def obey(release: pd.DataFrame, relations: Relations, rng: np.random.Generator) -> pd.DataFrame:
    """Work out the computed values, and swap values between records until the rules hold.

    A swap leaves each variable's distribution as it was drawn. Partners are sought among ever less
    similar values. A record that finds none borrows a value, and failing that a whole record.
    """
    release, size = _computed(release, relations), len(release)
    if not (rules := relations.study.rules):
        return release

    inputs = {rule: relations.inputs(expression(rule).names) for rule in rules}

    def faults(people: pd.DataFrame, name: str | None = None) -> np.ndarray:
        concerned = [rule for rule in rules if name is None or name in inputs[rule]]
        return np.sum([relations.breaking(rule, people) for rule in concerned], axis=0)

    @cache
    def ranking(name: str) -> tuple[np.ndarray, np.ndarray]:
        ranks = pd.factorize(relations.values(release, name), sort=True)[0]
        order = np.lexsort((rng.random(size), ranks))
        return order[(ranks < 0).sum() :], np.argsort(order) - (ranks < 0).sum()

    for swap, rule in product((True, False), rules):
        wrong = np.flatnonzero(relations.breaking(rule, release))
        for reach in REACHES:
            if len(wrong) <= swap * FEW * size:
                break
            name = inputs[rule][rng.integers(len(inputs[rule]))]
            order, place = ranking(name)
            near = (place[wrong] + [[-reach * len(order)], [reach * len(order)]]).clip(
                0, len(order)
            )
            pairs = np.array([wrong, order[rng.uniform(*near).astype(int)]])
            pairs = pairs[:, ~pd.Index(pairs.T.ravel()).duplicated().reshape(-1, 2).any(axis=1)]
            before = release.take(pairs.ravel())
            givers = np.append(pairs[1], pairs[0 if swap else 1])
            after = before.assign(**{name: release[name].array.take(givers)})
            moved = [c for c in relations.study.computed if name in relations.inputs([c])]
            after = _computed(after, relations) if moved else after
            gain = (faults(before, name) - faults(after, name)).reshape(2, -1).sum(axis=0)
            if (better := np.tile(gain > 0, 2)).any():
                for changed in (name, *moved):
                    release.loc[after.index[better], changed] = after[changed].array[better]
                wrong = np.union1d(wrong, pairs)
                wrong = wrong[relations.breaking(rule, release.take(wrong))]
    stuck = faults(release) > 0
    if stuck.all() or stuck.sum() > max(MOST_REPLACED * size, SMALLEST_SHOWN):
        raise InputError(
            "The `rules` cannot be met without bending the data. "
            "If one says that a variable equals others, move it to `[computed]`."
        )
    rows = np.arange(size)
    rows[stuck] = rng.choice(rows[~stuck], stuck.sum())
    return release.take(rows).reset_index(drop=True)


def without_clashes(
    release: pd.DataFrame, relations: Relations, rng: np.random.Generator
) -> pd.DataFrame:
    """A record with an impossible pair becomes a copy of a sound one in its rarer category."""
    clashes = relations.clashes(release)
    sound, rows = clashes < 0, np.arange(len(release))
    if sound.all() or not sound.any():
        return release
    bits = relations.bits(release)
    for category in np.unique(clashes[~sound]):
        alike, wrong = unpacked(bits[category], len(release)) & sound, clashes == category
        rows[wrong] = rng.choice(np.flatnonzero(alike if alike.any() else sound), wrong.sum())
    return release.take(rows).reset_index(drop=True)


def _computed(people: pd.DataFrame, relations: Relations) -> pd.DataFrame:
    """A drawn blank beside known inputs, or the reverse, stays only if the original has such."""
    people = people.copy(deep=False)
    for name, text in relations.study.computed.items():
        value, known = relations.evaluate(text, people)
        given = pd.notna(relations.values(people, name))
        may_lack, may_have = relations.exceptions[name]
        drawn = people[name].mask(given & ~known & (not may_have))
        people[name] = drawn.mask(
            known & (given | (not may_lack)), value.round(relations.places[name])
        )
    return people
