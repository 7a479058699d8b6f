"""The severity rule: from the retention of each finding to a rating."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.errors import InputError
from replication.estimation.overlap import Z

RATINGS = NO_EFFECT, MODERATE, SEVERE = "No effect", "Moderate", "Severe"
NOT_RATED = "Not rated"
SEVERITY = pd.CategoricalDtype([NOT_RATED, *RATINGS], ordered=True)
FATES = HOLDS, CHANGES, LOST = "holds", "changes in emphasis", "lost"
TOO_WEAK, NOT_TRUE, NOT_ESTIMABLE = "too weak", "not true of these data", "not estimable"
"""The fates of findings that do not count, because the original does not support them."""
KEYS = ("paper", "exhibit", "method", "imputation")


@dataclass(frozen=True)
class Thresholds:
    """A finding is lost below one retention, and holds between the other two."""

    lost_below: float = 1 / 3
    holds_from: float = 2 / 3
    holds_to: float = 3 / 2

    def __post_init__(self) -> None:
        if not 0 <= self.lost_below <= self.holds_from <= 1 <= self.holds_to:
            raise InputError("Thresholds must run 0 <= lost_below <= holds_from <= 1 <= holds_to.")


DEFAULT_THRESHOLDS = Thresholds()


def fates(
    retention: ArrayLike, z: ArrayLike = np.inf, thresholds: Thresholds = DEFAULT_THRESHOLDS
) -> np.ndarray:
    """Each finding's fate, from its retention and its z in the original."""
    # Rounding keeps a retention of exactly 2/3 on the right side of 2/3.
    kept, z = np.broadcast_arrays(np.round(np.asarray(retention, dtype=float), 12), z)
    lost, low, high = np.round(
        [thresholds.lost_below, thresholds.holds_from, thresholds.holds_to], 12
    )
    cases = {
        NOT_ESTIMABLE: np.isnan(z),
        NOT_TRUE: z <= -Z,
        TOO_WEAK: z < Z,
        LOST: ~(kept >= lost),
        HOLDS: (kept >= low) & (kept <= high),
    }
    return np.select(list(cases.values()), list(cases), CHANGES)


def invented(
    original: ArrayLike,
    variance: ArrayLike,
    released: ArrayLike,
    released_variance: ArrayLike,
    null: bool = False,
) -> np.ndarray:
    """Whether a release shows what the original does not, from outside the original's interval.

    What it shows is a positive contrast or, against a `null` conclusion, the other answer to
    whether there is any effect. Noise alone does so at most 2.5% of the time in each direction.
    """
    before, after = np.asarray(original), np.asarray(released)
    margin, released_margin = Z * np.sqrt(variance), Z * np.sqrt(released_variance)
    if null:
        differs = (abs(before) > margin) != (abs(after) > released_margin)
        return differs & (abs(after - before) > margin)
    return (before <= margin) & (after > released_margin) & (after - before > margin)


def null_fate(z: float, released: float, is_invented: bool) -> str:
    """A conclusion of no clear effect has no retention. It holds unless an effect is invented."""
    if not abs(z) < Z:
        return NOT_ESTIMABLE if np.isnan(z) else NOT_TRUE
    return LOST if is_invented or np.isnan(released) else HOLDS


def mean_severity(ratings: Iterable[str]) -> str:
    """The mean of ratings as 0, 1 and 2, with halves rounded up. "Not rated" is left out."""
    harm = _mean_harm(ratings)
    return NOT_RATED if np.isnan(harm) else RATINGS[int(harm + 0.5)]


def is_halfway(ratings: Iterable[str]) -> bool:
    """Whether the rounding decides their mean."""
    return _mean_harm(ratings) % 1 == 0.5


def rate_releases(findings: pd.DataFrame) -> pd.DataFrame:
    """Each exhibit's `severity` in each release, and in the releases pooled."""
    keys = [key for key in (*KEYS, "release") if key in findings]
    made_up = findings.get("invented", False)
    counted, wrong = findings.fate.isin(FATES) | made_up, (findings.fate == LOST) | made_up
    cases = [wrong & (findings.role == "headline"), findings.fate == HOLDS, counted]
    harm = pd.Categorical(
        np.select(cases, [SEVERE, NO_EFFECT, MODERATE], NOT_RATED), dtype=SEVERITY
    )
    by_release = findings.assign(severity=harm).groupby(keys, sort=False, dropna=False)
    return by_release.severity.max().reset_index()


def rate_findings(findings: pd.DataFrame, thresholds: Thresholds | None = None) -> pd.DataFrame:
    """Each exhibit's `severity` by method and imputation, under other `thresholds` if given.

    A hidden or null finding has no saved retention, so it keeps the fate that it was given.
    """
    if thresholds:
        again = fates(findings.retention, findings.z, thresholds)
        fixed = findings.hidden | findings.get("null", False)
        findings = findings.assign(fate=findings.fate.where(fixed, again))
    keys = [key for key in KEYS if key in findings]
    means = rate_releases(findings).groupby(keys, sort=False).severity.agg(_over_releases)
    return means.astype(SEVERITY).reset_index()


def _over_releases(ratings: pd.Series) -> str:
    """Where no finding counts, a release that invents nothing does no harm, but earns no rating."""
    mean = mean_severity(ratings.mask(ratings == NOT_RATED, NO_EFFECT))
    return NOT_RATED if mean == NO_EFFECT and (ratings == NOT_RATED).any() else mean


def _mean_harm(ratings: Iterable[str]) -> float:
    harms = [RATINGS.index(rating) for rating in ratings if rating != NOT_RATED]
    return sum(harms) / len(harms) if harms else np.nan
