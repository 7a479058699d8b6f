"""A variable in bins whose names give away no rare category and no extreme value."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.ticker import MaxNLocator

from replication.estimation.variables import as_categories, is_present, labels
from replication.scoring.rounding import at_nearest
from replication.study import SMALLEST_SHOWN, Study

OTHERS = "All others"


class Bins(NamedTuple):
    """Each named bin has enough original records to show. Code `len(names)` is for any others."""

    names: list[str]
    codes: list[np.ndarray]

    def counts(self) -> np.ndarray:
        """A row for each file."""
        return np.array([np.bincount(each, minlength=len(self.names) + 1) for each in self.codes])


def bins(columns: Sequence[pd.Series], study: Study, most: int) -> Bins:
    """The original's column comes first, and alone decides the bins: about `most` of them."""
    real, name = columns[0], str(columns[0].name)
    known, date = real[is_present(real, study)], name in study.dates
    edges, names = [], []
    if ranged := name in study.numeric and (date or known.nunique() > most):
        edges = _edges(np.sort(known), most, date)
        ends = [f"{num2date(edge):%Y-%m-%d}" if date else f"{edge:z,.12g}" for edge in edges]
        names = [f"{low} to under {high}" for low, high in pairwise(ends)]
        names = [f"Under {ends[0]}", *names, f"{ends[-1]} or more"] if ends else []
        if date:
            names = [n.replace("Under", "Before").replace("under", "before") for n in names]
            names = [n.replace("or more", "or later") for n in names]
    elif name in study.numeric:
        columns = [at_nearest(column, real, study) for column in columns]

    def answers(column: pd.Series) -> pd.Series:
        """Without the numbers that ranges take."""
        return as_categories(column[~is_present(column, study)] if ranged else column)

    sizes = answers(columns[0]).value_counts(sort=False)
    common = sizes[sizes >= SMALLEST_SHOWN].nlargest(most).index
    named = pd.Index([code for code in sizes.index if code in common], dtype=object, name=name)
    start, rest = len(names), len(names) + len(named)
    codes = []
    for column in columns:
        placed = np.digitize(column, edges) if edges else np.full(len(column), rest)
        given = answers(column).cat
        places = named.get_indexer(given.categories.astype(object))
        answered = ~is_present(column, study).to_numpy() if ranged else slice(None)
        placed[answered] = np.where(places < 0, rest, start + places)[given.codes]
        codes.append(placed)
    others = [OTHERS] if np.sum(codes[0] == rest) >= SMALLEST_SHOWN else []
    return Bins([*names, *labels(named, study), *others], codes)


def _edges(values: np.ndarray, most: int, dated: bool) -> list[float]:
    """Round numbers, with enough of the sorted values between them and beyond each end."""
    if len(values) < 2 * SMALLEST_SHOWN:
        return []
    tail = max(SMALLEST_SHOWN, len(values) // 100)
    tail = SMALLEST_SHOWN if values[tail - 1] == values[-tail] else tail
    low, high = values[tail - 1], values[-tail]
    if dated:
        locator = AutoDateLocator(minticks=min(3, most), maxticks=most + 1)
        ticks = locator.tick_values(num2date(low), num2date(max(high, low + 4)))
    else:
        whole = bool((values % 1 == 0).all())
        ticks = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    edges: list[float] = []
    before = 0
    for tick in (float(f"{tick:.12g}") for tick in ticks):
        below = int(np.searchsorted(values, tick))
        if min(below - before, len(values) - below) >= SMALLEST_SHOWN:
            edges, before = [*edges, tick], below
    return edges
