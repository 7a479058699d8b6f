"""How every method, ours or another's, is compared: on the same splits, by the same scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.scoring.accuracy import exact_cells, holding
from replication.scoring.copying import copies
from replication.scoring.holdout import score_holdout
from replication.scoring.release import score_release
from replication.study import Study

SIZE = 20_000
ACCURACY = ("utility", "pmse_ratio")
RISK = ("tcap", "marginal_tcap", "repu", "dorig", "disco", "replicated_uniques", "copied_uniques")
HOLDOUT = ("tcap_excess", "membership_auc", "membership_auc_tables", "membership_auc_record")


class Split(NamedTuple):
    """A method sees only `original`. `reference` is what an intruder knows of the population."""

    original: pd.DataFrame
    holdout: pd.DataFrame
    reference: pd.DataFrame


def split(people: pd.DataFrame, seed: int, size: int = SIZE) -> Split:
    """An original and a holdout of `size` records each, or of a third of a smaller population."""
    size = min(size, len(people) // 3)
    shuffled = people.sample(frac=1, random_state=seed)
    parts = shuffled[:size], shuffled[size : 2 * size], shuffled[2 * size :]
    return Split(*(part.reset_index(drop=True) for part in parts))


def score_row(
    original: pd.DataFrame,
    holdout: pd.DataFrame | None,
    release: pd.DataFrame,
    study: Study,
    reference: pd.DataFrame | None = None,
) -> dict[str, float]:
    """A release's accuracy and then its risk, with NaN for a score that is undefined."""
    scores = score_release(original, release, study)
    if holdout is not None:
        scores |= score_holdout(original, holdout, release, study, reference)

    def chosen(*names: str) -> dict[str, float]:
        return {name: np.nan if scores.get(name) is None else scores[name] for name in names}

    return {
        "two_way_hold": holding(original, release, study, 2),
        "three_way_hold": holding(original, release, study, 3),
        **chosen(*ACCURACY, *HOLDOUT, *RISK),
        "near_copies": copies(original, release, study).near.share,
        "exact_cells": exact_cells(original, release, study),
    }
