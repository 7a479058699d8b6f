"""Does a number predict severity? A rank measure whose interval allows for clustered exhibits."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from replication.rating.severity import RATINGS

FEWEST_CLUSTERS = 3


class Concordance(NamedTuple):
    """Of the pairs with different ratings, the share in which the higher score is the milder."""

    share: float
    low: float
    high: float
    pairs: int
    clusters: int

    @property
    def reading(self) -> str:
        """What the 95% interval allows one to say. A coin gives one half."""
        if np.isnan(self.low):
            return "too little to judge"
        if self.low <= 0.5 <= self.high:
            return "not distinguishable from chance"
        return "better than chance" if self.low > 0.5 else "worse than chance"


def concordance(rows: pd.DataFrame, score: str, cluster: str, within: str) -> Concordance:
    """Compare `score` with `severity` over the pairs of rows that agree on `within`.

    Tied scores count half. The interval is a jackknife that leaves out one `cluster` at a time, on
    the logit scale, with Student's t. It is NaN if there is too little variation to estimate it.
    """
    rows = rows[rows.severity.isin(RATINGS) & rows[score].notna()]
    rank = np.array([RATINGS.index(rating) for rating in rows.severity])
    strata, clusters = (pd.factorize(rows[name])[0] for name in (within, cluster))
    milder, worse = np.nonzero((rank[:, None] < rank) & (strata[:, None] == strata))
    if not len(milder):
        return Concordance(np.nan, np.nan, np.nan, 0, 0)
    values = rows[score].to_numpy(float)
    right = (np.sign(values[milder] - values[worse]) + 1) / 2
    share, sides = right.mean(), np.array([clusters[milder], clusters[worse]])
    without = [right[(sides != left_out).all(axis=0)] for left_out in np.unique(sides)]
    low, high, n = np.nan, np.nan, len(without)
    if n >= FEWEST_CLUSTERS and all(map(len, without)):
        error = np.sqrt((n - 1) * np.var([part.mean() for part in without]))
        if error > 1e-12:
            margin = stdtrit(n - 1, 0.975) * error / (share * (1 - share))
            low, high = expit(logit(share) + np.array([-margin, margin]))
    return Concordance(share, low, high, len(right), n)
