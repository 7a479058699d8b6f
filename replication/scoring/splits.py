"""How every method, ours or another's, is compared: on the same splits, by the same scores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.scoring.accuracy import exact_cells, holding
from replication.scoring.copying import copies
from replication.scoring.holdout import score_holdout
from replication.scoring.release import score_release
from replication.study import Study
from replication.synthesis.methods import kind_of, releases

SIZE = 20_000
ACCURACY = ("utility", "pmse_ratio")
RISK = ("tcap", "marginal_tcap", "repu", "dorig", "disco", "replicated_uniques", "copied_uniques")
HOLDOUT = ("tcap_excess", "membership_auc", "membership_auc_tables", "membership_auc_record")

Methods = Mapping[str, tuple[str, Mapping[str, Any]]]
"""Under each label, a method's name and its settings."""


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
        **{
            f"tcap_of_{each['target']}": np.nan if each["tcap"] is None else each["tcap"]
            for each in scores["targets"]
        },
    }


def compare(
    people: pd.DataFrame, study: Study, methods: Methods, seeds: Sequence[int], size: int
) -> pd.DataFrame:
    """A row of scores for one raw release of each method, on each seed's split."""
    rows = []
    for seed in seeds:
        original, holdout, reference = split(people, seed, size)
        for name, (method, settings) in methods.items():
            (release,) = releases(original, study, method, seed=seed, **settings)
            about = {"method": name, "kind": kind_of(method), "seed": seed}
            scores = score_row(original, holdout, release, study, reference)
            rows.append(about | {"records": len(original)} | scores)
    return pd.DataFrame(rows)
