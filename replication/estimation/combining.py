"""Inference from m releases: equations 1 to 6 of the 2020 paper."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Pooled(NamedTuple):
    """Each field has one entry for each estimate."""

    estimate: np.ndarray
    """Equation 1."""
    within: np.ndarray
    """Equation 3."""
    between: np.ndarray
    """Equation 4: NaN from a single release."""
    raghunathan: np.ndarray
    """Equation 2, which can be negative."""
    reiter: np.ndarray
    """Equation 5."""
    raab: np.ndarray
    """Equation 6."""
    fell_back: np.ndarray
    """Whether equation 5 had to replace equation 2."""
    m: np.ndarray
    """How many releases gave an estimate."""


def pool(
    estimates: ArrayLike, variances: ArrayLike, size_ratio: float = 1.0, proper: bool = False
) -> Pooled:
    """Pool along the first axis, leaving out the releases in which an estimate is NaN.

    `size_ratio` is k/n, a release's records over the original's.
    """
    q, v = np.asarray(estimates, dtype=float), np.asarray(variances, dtype=float)
    present = ~np.isnan(q)
    m = present.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = q.sum(axis=0, where=present) / m
        within = v.sum(axis=0, where=present) / m
        between = np.where(m > 1, ((q - mean) ** 2).sum(axis=0, where=present) / (m - 1), np.nan)
        raghunathan = (1 + 1 / m) * between - within
        raab = within * (size_ratio + (1 + size_ratio * proper) / m)
    fell_back = (m > 0) & ~(raghunathan >= 0)
    reiter = np.where(fell_back, size_ratio * within, raghunathan)
    return Pooled(mean, within, between, raghunathan, reiter, raab, fell_back, m)
