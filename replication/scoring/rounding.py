"""Numbers at the original's precision, or in its bands, so that 39.5 cannot hide a copied 39."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.estimation.variables import is_present
from replication.study import Study

MOST_CROSSED = 3
"""So many variables are each rounded their own way. More are all rounded the same way."""


class Rounded(NamedTuple):
    """`scattered` numbers lie all over the steps, so that no one rounding need be right."""

    down: np.ndarray
    nearest: np.ndarray
    up: np.ndarray
    scattered: bool


def between_steps(
    original: pd.DataFrame, release: pd.DataFrame, study: Study
) -> dict[str, Rounded]:
    """The variables in which the release has numbers less than a step from the original's.

    A step is the smallest gap between two of the original's values.
    """
    found = {}
    for name in study.numeric:
        known = np.sort(original[name].dropna().unique())
        gaps = np.diff(known[~pd.Index(known).isin(study.missing.get(name, ()))])
        if not len(gaps) or release[name].dropna().isin(known).all():
            continue
        values = release[name].to_numpy(dtype=float)
        step = gaps.min() * (1 - 1e-6)  # tenths are not exact in binary
        below = np.r_[-np.inf, known][np.searchsorted(known, values, side="right")]
        above = np.r_[known, np.inf][np.searchsorted(known, values)]
        over, under = (values - below) / step, (above - values) / step
        if ((np.minimum(over, under) < 1) & (over > 0)).any():
            down, up = np.where(over < 1, below, values), np.where(under < 1, above, values)
            nearest = np.where(over <= 0.5, down, np.where(under <= 0.5, up, values))
            tenths = np.unique(np.floor(10 * np.r_[over[over < 1], 1 - under[under < 1]]))
            found[name] = Rounded(down, nearest, up, len(tenths) >= 10)
    return found


def roundings(
    release: pd.DataFrame, between: dict[str, Rounded], variables: Sequence[str]
) -> Iterator[pd.DataFrame]:
    """The release with these variables rounded each way. Risk is the highest over them."""
    options = {name: between[name] for name in variables if name in between}
    ways = [(rounded.nearest, rounded.down, rounded.up) for rounded in options.values()]
    for columns in product(*ways) if len(ways) <= MOST_CROSSED else zip(*ways, strict=True):
        yield release.assign(**dict(zip(options, columns, strict=True)))


def at_nearest(values: pd.Series, real: pd.Series, study: Study) -> pd.Series:
    """Each number becomes the nearest real one. Blanks and missing codes stay as they are."""
    missing = study.missing.get(str(real.name), ())
    known = np.unique(real[~real.isin(missing)].dropna())
    if not len(known):
        return values
    nearest = known[np.searchsorted(known[:-1] + np.diff(known) / 2, values)]
    return values.where(values.isna() | values.isin(missing), nearest)


def in_bands(values: pd.Series, original: pd.Series, study: Study, bands: int) -> pd.Series:
    """Each number becomes the median of its band. The bands hold equal shares of the original."""
    known = original[is_present(original, study)]
    points = np.quantile(known, np.arange(1, 2 * bands) / (2 * bands))
    medians = points[::2][np.searchsorted(points[1::2], values)]
    return values.mask(is_present(values, study), medians)
