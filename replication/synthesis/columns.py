"""People as a matrix of small integers, which is what the trees work on, and back again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.levels import encode
from replication.study import Study

MOST_LEVELS = 4096
"""A numeric variable with more distinct values than this is modelled in narrow quantile bands."""


@dataclass(frozen=True)
class Column:
    """One step of the synthesis. A numeric variable with missing values takes two.

    The first is a category: 0 for present, then one for each missing code. The second is `gated`
    by it, so only the records marked present train its tree and draw a value.
    """

    variable: str
    values: np.ndarray
    """What each level stands for: a number, or a pandas category code."""
    numeric: bool = False
    gated: bool = False
    banded: tuple[np.ndarray, np.ndarray] | None = None
    """For quantile bands: every value in order, and where each band starts."""


def to_codes(
    people: pd.DataFrame, study: Study, order: Sequence[str]
) -> tuple[np.ndarray, tuple[Column, ...]]:
    """A row of codes for each step, and what the codes mean."""
    steps = []
    for variable in order:
        if variable in study.numeric:
            steps += _numeric(people[variable], study)
        else:
            steps.append(_categorical(people[variable]))
    codes, columns = zip(*steps, strict=True)
    return np.array(codes, dtype=np.uint16), columns


def to_people(
    codes: np.ndarray, columns: Sequence[Column], dtypes: pd.Series, rng: np.random.Generator
) -> pd.DataFrame:
    """The frame that the codes stand for."""
    people: dict[str, np.ndarray] = {}
    for step, column in enumerate(columns):
        if column.banded:
            ordered, starts = column.banded
            values = ordered[rng.integers(starts[codes[step]], starts[codes[step] + 1])]
        else:
            values = column.values.take(codes[step])
        if column.gated:
            values = np.where(codes[step - 1] == 0, values, people[column.variable])
        people[column.variable] = values
    typed = {
        name: pd.Categorical.from_codes(values, dtype=dtypes[name], validate=False)
        if isinstance(dtypes[name], pd.CategoricalDtype)
        else values
        for name, values in people.items()
    }
    return pd.DataFrame(typed, copy=False)


def is_missing(levels: pd.Index, variable: str, study: Study) -> np.ndarray:
    """Which of a numeric variable's levels are not numbers, but blank or a missing code."""
    return levels.isna() | levels.isin(study.missing.get(variable, ()))


def quantile_bands(counts: np.ndarray, bands: int) -> np.ndarray:
    """The band of each value in order. A spike as large as a band gets one to itself."""
    share = counts.sum() / bands
    starts = np.diff((counts.cumsum() - counts) // share, prepend=0) > 0
    starts[1:] |= counts[1:] >= share
    return starts.cumsum()


def _categorical(variable: pd.Series) -> tuple[np.ndarray, Column]:
    count = len(variable.dtype.categories)
    if count >= np.iinfo(np.uint16).max:
        raise InputError(f"{variable.name} has too many categories to synthesise: group them.")
    codes = encode(variable).codes.astype(np.uint16)
    values = np.append(np.arange(count), -1).astype(variable.array.codes.dtype)
    return codes, Column(variable.name, values[: codes.max() + 1])


def _numeric(variable: pd.Series, study: Study) -> list[tuple[np.ndarray, Column]]:
    codes, levels = encode(variable)
    absent = is_missing(levels, variable.name, study)
    values = levels.to_numpy(float)
    steps = []
    if absent.any():
        marks = Column(variable.name, np.append(np.nan, values[absent]))
        steps.append(((absent.cumsum() * absent)[codes], marks))
    if absent.all():
        return steps
    values, ranks, banded = values[~absent], np.arange((~absent).sum()), None
    if len(values) > MOST_LEVELS:
        counts = np.bincount(codes)[~absent]
        ranks = quantile_bands(counts, MOST_LEVELS // 2)
        sizes = np.bincount(ranks, counts).astype(int)
        banded = np.repeat(values, counts), np.append(0, sizes.cumsum())
        values = np.bincount(ranks, values * counts) / sizes
    level = np.zeros(len(levels), dtype=np.uint16)
    level[~absent] = ranks
    return [*steps, (level[codes], Column(variable.name, values, True, bool(steps), banded))]
