"""Whether the samples of a synthetic population score like the original's, and in what words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.estimation.overlap import Z
from replication.narration.experiments import MEASURES, population_label
from replication.narration.prose import count, number
from replication.scoring.equivalence import percent


class Gap(NamedTuple):
    """How far a measure lies from the original's. `similar` is None if noise could decide it.

    A gap is `narrow` if it is within the margin by less than sampling noise.
    """

    similar: bool | None
    worst: float
    higher: int
    cells: int
    sentence: str
    narrow: bool = False


def largest_gap(results: pd.DataFrame, measure: str, margin: float) -> Gap:
    """Similar if every bias is within the margin, and not if one is beyond it by 1.96 errors."""
    rows = results[results.population != "original"].dropna(subset=f"{measure}_bias")
    bias, errors = rows[f"{measure}_bias"].to_numpy(), rows[f"{measure}_bias_se"].to_numpy()
    if len(rows) == 0:
        return Gap(None, np.nan, 0, 0, f"{MEASURES[measure]} is undefined for these samples.")
    worst, higher = int(np.abs(bias).argmax()), int((bias > 0).sum())
    within, beyond = abs(bias[worst]) <= margin, (np.abs(bias) - Z * errors > margin).any()
    similar = True if within else False if beyond else None
    place = f"in {percent(rows.fraction.iloc[worst])} samples"
    if rows.population.nunique() > 1:
        place += f" of the population grown {population_label(rows.population.iloc[worst]).lower()}"
    narrow = bool(within and abs(bias[worst]) + Z * errors[worst] > margin)
    judged = f"{'inside' if within else 'outside'} the margin of {margin:g}"
    if narrow or similar is None:
        judged += ", but by less than sampling noise"
    side, times = max([("higher", higher), ("lower", int((bias < 0).sum()))], key=lambda x: x[1])
    sentence = (
        f"{MEASURES[measure]} is {side} than in the original's samples in {times} of "
        f"{count(len(rows), 'comparison')}. Its largest bias is {number(bias[worst], '+.4f')}, "
        f"{place}: {judged}."
    )
    return Gap(similar, bias[worst], higher, len(rows), sentence, narrow)


def all_similar(gaps: Sequence[Gap]) -> bool | None:
    """False if any measure differs, and None if any other is undefined or undecided."""
    judged = [gap.similar for gap in gaps]
    return False if False in judged else all(judged) or None
