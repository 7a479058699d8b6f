"""The controls and comparators: methods that keep real records or real values in place."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.levels import encode
from replication.study import Study
from replication.synthesis.draws import stream


@dataclass(frozen=True)
class Bootstrap:
    """Whole records, drawn with replacement."""

    def __call__(
        self, original: pd.DataFrame, study: Study, m: int, rows: int, seed: int
    ) -> Iterator[pd.DataFrame]:
        for draw in range(m):
            chosen = stream(seed, "bootstrap", draw).integers(len(original), size=rows)
            yield original.take(chosen).reset_index(drop=True)


@dataclass(frozen=True)
class Independent:
    """Each variable drawn with replacement, on its own."""

    def __call__(
        self, original: pd.DataFrame, study: Study, m: int, rows: int, seed: int
    ) -> Iterator[pd.DataFrame]:
        for draw in range(m):
            rng = stream(seed, "independent", draw)
            columns = {
                name: original[name].array.take(rng.integers(len(original), size=rows))
                for name in study.variables
            }
            yield pd.DataFrame(columns, copy=False)


@dataclass(frozen=True)
class Masking:
    """PRAM, then local suppression, of the study's keys. Either can be turned off."""

    redrawn: float = 0.1
    """The share of each key's values redrawn from its own distribution."""
    threshold: int = 3
    """A combination of up to three keys is rare if fewer records than this hold it."""

    def __call__(
        self, original: pd.DataFrame, study: Study, m: int, rows: int, seed: int
    ) -> Iterator[pd.DataFrame]:
        if not study.keys:
            raise InputError("PRAM and suppression change the keys: list `keys` in the study file.")
        if rows != len(original):
            raise InputError("PRAM and suppression keep every record, so leave out `rows`.")
        rng = stream(seed, "pram")
        keys = pd.DataFrame({key: _pram(original[key], self.redrawn, rng) for key in study.keys})
        if self.threshold > 1:
            keys = _suppress(keys, self.threshold)
        # What is derived from a key must follow it, or it would give the true value back.
        stale = [name for name, parent in study.derived.items() if parent in study.keys]
        return iter([original.drop(columns=stale).assign(**keys)])


def _pram(key: pd.Series, redrawn: float, rng: np.random.Generator) -> pd.Series:
    source = np.arange(len(key))
    chosen = rng.random(len(key)) < redrawn
    source[chosen] = rng.integers(len(key), size=chosen.sum())
    return key.take(source).reset_index(drop=True)


def _suppress(keys: pd.DataFrame, threshold: int) -> pd.DataFrame:
    """Blank the rarest value of each rare combination, unless one of its values is blank by now."""
    codes = np.array([encode(keys[key]).codes for key in keys])
    holders = np.array([np.bincount(column)[column] for column in codes])
    blanked = np.zeros(codes.shape, dtype=bool)
    for chosen in map(np.array, combinations(range(len(codes)), min(3, len(codes)))):
        cells = np.ravel_multi_index(codes[chosen], codes[chosen].max(axis=1) + 1)
        cells = pd.factorize(cells)[0]
        rare = np.flatnonzero(
            (np.bincount(cells) < threshold)[cells] & ~blanked[chosen].any(axis=0)
        )
        blanked[chosen[holders[np.ix_(chosen, rare)].argmin(axis=0)], rare] = True
    return keys.mask(blanked.T)
