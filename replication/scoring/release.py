"""A release's scores against its original, for frames that are already in shape.

Results are ready for JSON. An undefined score is None, and `undefined` gives the reason for each.
"""

from typing import Any

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.study import Study
from replication.scoring.attribution import UNDEFINED_RISK, average, plan_attacks
from replication.scoring.cells import Stack, combine, stack
from replication.scoring.utility import explained, score_utility

NO_ATTACK = "The study names no keys or no targets."
ONE_VALUE = "The target has only one value in the original, so there is nothing to infer."
NO_MATCH = "No original record has keys for which the release gives a single value of the target."
NO_UNIQUES = "The original has no unique records."


def score_release(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> dict[str, Any]:
    """Every measure of utility and risk: all that `score` gives but the sample equivalence."""
    stacked = _stack(original, release, study)
    utility = score_utility(stacked, study)
    risk = _risk(stacked, study)
    return utility | risk | {"undefined": utility.pop("undefined") | risk["undefined"]}


def score_risk(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> dict[str, Any]:
    """TCAP, overall and in `targets` and `attacks`, and the unique records that are copied."""
    return _risk(_stack(original, release, study), study)


def _stack(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> Stack:
    if len(original) == 0 or len(release) == 0:
        raise InputError("There is nothing to score: both files need at least one record.")
    return stack([original, release], study.columns)


def _risk(stacked: Stack, study: Study) -> dict[str, Any]:
    records = combine(stacked.columns.values())
    unique = np.bincount(records.codes[: stacked.size], minlength=records.levels) == 1
    copies = np.bincount(records.codes[stacked.size :], minlength=records.levels)[unique]
    uniques = {
        "unique_records": len(copies),
        "replicated_uniques": np.count_nonzero(copies == 1) / stacked.size,
        "copied_uniques": np.count_nonzero(copies) / len(copies) if len(copies) else np.nan,
    }
    attacks = plan_attacks(stacked, study)
    if attacks is None:
        overall = UNDEFINED_RISK | {"tcap_numerator": 0, "tcap_denominator": 0}
        scores = explained(overall | uniques, NO_ATTACK, copied_uniques=NO_UNIQUES)
        return scores | {"targets": [], "attacks": []}
    outcomes = attacks.outcomes(stacked.release)

    def over(chosen: Any, **extra: float) -> dict[str, Any]:
        baselines = attacks.baselines[chosen]
        scores = average(outcomes[:, chosen], baselines, stacked.size)
        correct, matched = outcomes[:, chosen].sum(axis=1).astype(int)
        scores |= {"tcap_numerator": correct, "tcap_denominator": matched, **extra}
        reason = NO_MATCH if (baselines < 1).any() else ONE_VALUE
        return explained(scores, reason, copied_uniques=NO_UNIQUES)

    targets = np.array([target for _, target in attacks.names])
    return over(slice(None), **uniques) | {
        "targets": [{"target": target} | over(targets == target) for target in study.targets],
        "attacks": [
            {"target": target, "keys": list(keys)} | over([index])
            for index, (keys, target) in enumerate(attacks.names)
        ],
    }
