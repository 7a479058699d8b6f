"""The one division of a population on which every method, ours or another's, is compared."""

from typing import NamedTuple

import pandas as pd

SIZE = 20_000


class Split(NamedTuple):
    """A method sees only `original`. `reference` is what an intruder knows of the population."""

    original: pd.DataFrame
    holdout: pd.DataFrame
    reference: pd.DataFrame


def split(people: pd.DataFrame, seed: int, size: int = SIZE) -> Split:
    """An original and a holdout of `size` records each, or of a third of a smaller population."""
    size = min(size, len(people) // 3)
    shuffled = people.sample(frac=1, random_state=seed)
    parts = shuffled[:size], shuffled[size : 2 * size], shuffled[2 * size :]
    return Split(*(part.reset_index(drop=True) for part in parts))
