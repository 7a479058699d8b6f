"""Utility: how alike the tables and models of two files are."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from replication.scoring.counting import Stack
from replication.scoring.models import score_model
from replication.scoring.models_2023 import fit_original, model_scores
from replication.scoring.tables import blocks, table_scores
from replication.study import Study

NO_MODEL = "The study has no model that the original can estimate, so utility leaves CIO out."
NO_PLAIN_MODEL = "The study has no model that the 2023 convention can fit."
NO_PAIR = "The study has no pair of variables with more than one cell."


def score_utility(stacked: Stack, study: Study) -> dict[str, Any]:
    original, release = stacked.people[: stacked.size], stacked.people[stacked.size :]
    models = [score_model(spec, original, release, study) for spec in study.models]
    fitted = [fit_original(stacked, spec, study) for spec in study.models if spec.is_plain]
    # Samples are fitted only with the plain models, and utility is compared with theirs.
    plain = [model for model, spec in zip(models, study.models, strict=True) if spec.is_plain]
    scores = table_scores(blocks(stacked), stacked.release)
    scores |= {name: mean_of(model[name] for model in models) for name in ("cio", "cio_unadjusted")}
    scores |= model_scores(fitted, stacked.release)
    utilities = {
        # Rounded to within the fits' own precision, so that a copy scores exactly 1.
        "utility": utility(scores, round(mean_of(m["cio_unadjusted"] for m in plain), 9)),
        "utility_2023": utility(scores, scores["cio_2023"]),
    }
    reasons = dict.fromkeys(["cio", "cio_unadjusted", "cio_2023"], NO_MODEL)
    if len(plain) < len(models):
        reasons["cio_2023"] = NO_PLAIN_MODEL
    return explained(utilities | scores, NO_PAIR, **reasons) | {"models": models}


def as_in_2023(scores: Mapping[str, Any]) -> dict[str, Any]:
    """A release's scores with the `utility` and `cio` that the experiments' tables hold."""
    return {**scores, "utility": scores["utility_2023"], "cio": scores["cio_2023"]}


def utility(tables: Mapping[str, float], overlap: float) -> float:
    return mean_of([tables["roc_one_way"], tables["roc_two_way"], overlap])


def mean_of(scores: Iterable[float | None]) -> float:
    """The mean of those that are defined."""
    defined = [score for score in scores if score is not None and not np.isnan(score)]
    return sum(defined) / len(defined) if defined else np.nan


def explained(scores: Mapping[str, float], reason: str, **reasons: str) -> dict[str, Any]:
    """Plain numbers, with None and a reason in place of each NaN."""
    undefined = {name: reasons.get(name, reason) for name in scores if np.isnan(scores[name])}
    plain = {name: np.asarray(value).item() for name, value in scores.items()}
    return plain | dict.fromkeys(undefined) | {"undefined": undefined}
