"""Columns as small integers, the form that every fast path works on."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Coded(NamedTuple):
    """`levels[codes]` gives the column back. Levels are in order, with any blank (NaN) last."""

    codes: np.ndarray
    levels: pd.Index


def encode(column: pd.Series) -> Coded:
    """Code a categorical column by all its categories, a numeric one by its distinct values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, levels = column.array.codes.astype(np.int32), column.dtype.categories
    else:
        codes, levels = pd.factorize(column, sort=True)
        codes = codes.astype(np.int32)
    blank = codes < 0
    if blank.any():
        codes[blank] = len(levels)
        levels = pd.Index([*levels, np.nan], dtype=float if column.dtype == float else object)
    return Coded(codes, levels)
