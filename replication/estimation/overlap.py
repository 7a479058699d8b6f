"""How close two estimates are: the 2020 paper's CIO and ROE, element by element."""

import numpy as np
from numpy.typing import ArrayLike

Z = 1.96
"""The half-width of every interval in both papers, in standard errors."""


def interval_overlap(
    original: ArrayLike, original_se: ArrayLike, released: ArrayLike, released_se: ArrayLike
) -> np.ndarray:
    """CIO of two 95% Wald intervals: the mean share of each that the other covers.

    Intervals that do not meet score 0, as does an absent (NaN) estimate. Two intervals of no
    width score 1 if they are the same point; one of no width shares no length, so scores 0.
    """
    first, second = np.asarray(original, dtype=float), np.asarray(released, dtype=float)
    first_half, second_half = Z * np.asarray(original_se), Z * np.asarray(released_se)
    with np.errstate(divide="ignore", invalid="ignore"):
        upper = np.minimum(first + first_half, second + second_half)
        shared = upper - np.maximum(first - first_half, second - second_half)
        overlap = np.where(shared > 0, (shared / first_half + shared / second_half) / 4, 0.0)
    same_point = (first_half == 0) & (second_half == 0) & (first == second)
    return np.where(same_point, 1.0, np.minimum(overlap, 1.0))


def ratio_of_estimates(original: ArrayLike, released: ArrayLike) -> np.ndarray:
    """ROE of non-negative estimates: the smaller over the larger.

    Equal estimates score 1, zeros included. An absent (NaN) estimate scores 0.
    """
    first, second = np.asarray(original, dtype=float), np.asarray(released, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.minimum(first, second) / np.maximum(first, second)
    return np.where(first == second, 1.0, np.nan_to_num(ratio))
