"""Utility: how alike the tables and models of two files are."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from replication.scoring.cells import Rows, Stack
from replication.scoring.regression import Model, fit_original, model_scores
from replication.scoring.tables import Block, blocks, table_scores
from replication.study import Study

UTILITY_PARTS = ("roc_one_way", "roc_two_way", "cio")

NO_MODEL = "The study has no model that the original can estimate, so utility leaves CIO out."
NO_PAIR = "The study has no pair of variables with more than one cell."


def score_utility(stacked: Stack, study: Study) -> dict[str, Any]:
    models = [fit_original(stacked, spec, study) for spec in study.models]
    scores = utility_scores(blocks(stacked), models, stacked.release)
    return explained(scores, NO_PAIR, cio=NO_MODEL)


def utility_scores(tables: Iterable[Block], models: Sequence[Model], rows: Rows) -> dict[str, Any]:
    """Utility, the mean of those of its three parts that the study allows, and the rest."""
    scores = table_scores(tables, rows) | model_scores(models, rows)
    parts = [scores[name] for name in UTILITY_PARTS if not np.isnan(scores[name])]
    return {"utility": sum(parts) / len(parts)} | scores


def explained(scores: Mapping[str, float], reason: str, **reasons: str) -> dict[str, Any]:
    """Plain numbers, with None and a reason in place of each NaN."""
    undefined = {name: reasons.get(name, reason) for name in scores if np.isnan(scores[name])}
    plain = {name: np.asarray(value).item() for name, value in scores.items()}
    return plain | dict.fromkeys(undefined) | {"undefined": undefined}
