"""Columns as small integers, the form that every fast path works on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError


class Coded(NamedTuple):
    """`levels[codes]` gives the column back. Any blank (NaN) is the last level."""

    codes: np.ndarray
    levels: pd.Index


def encode(column: pd.Series, sort: bool = True) -> Coded:
    """Code a categorical column by all its categories, and any other by its distinct values."""
    stored, levels = _factorised(column, sort)
    codes = stored.astype(np.int32)
    if stored.min(initial=0) < 0:
        # Unsigned, a blank's -1 is the largest code, so it becomes the last level.
        np.minimum(codes.view(np.uint32), len(levels), out=codes.view(np.uint32))
        levels = pd.Index([*levels, np.nan], dtype=float if column.dtype == float else object)
    return Coded(codes, levels)


def compact(column: pd.Series) -> pd.Categorical:
    """The same cells, with each distinct one stored once."""
    return pd.Categorical.from_codes(*_factorised(column, sort=False), validate=False)


def determines(parent: np.ndarray, child: np.ndarray) -> bool:
    """Whether records with the same code in one column all have the same in another."""
    mapping = np.zeros(parent.max(initial=0) + 1, child.dtype)
    mapping[parent] = child
    return bool((mapping[parent] == child).all())


def _factorised(column: pd.Series, sort: bool) -> tuple[np.ndarray, pd.Index]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories
    try:
        return pd.factorize(column, sort=sort)
    except (TypeError, NotImplementedError):
        raise InputError(f"{column.name!r} holds lists. Give each record one value.") from None
