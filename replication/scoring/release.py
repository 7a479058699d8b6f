"""A release's scores against its original, for frames that are already in shape.

Results are ready for JSON. An undefined score is None, and `undefined` gives the reason for each.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.combinations import combine
from replication.scoring.attribution import UNDEFINED_RISK, mean_risk, plan_attacks
from replication.scoring.copying import NO_UNIQUES
from replication.scoring.counting import Rows, Stack, stack
from replication.scoring.rounding import Rounded, between_steps, roundings
from replication.scoring.utility import explained, score_utility
from replication.study import SMALLEST_SHOWN, Study

NO_ATTACK = "The study names no keys or no targets."
ONE_VALUE = (
    f"The target has only one value in the original, once any that fewer than {SMALLEST_SHOWN} "
    "records hold is merged."
)
NO_MATCH = "No original record has keys for which the release gives a single value of the target."
EVERYONE = Rows(np.empty(0, dtype=int), left_out=True)


def score_release(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> dict[str, Any]:
    """All that `score` gives but near copies and the sample equivalence."""
    stacked = _stack(original, release, study)
    return joined(score_utility(stacked, study), _risk(original, release, stacked, study))


def score_risk(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> dict[str, Any]:
    """TCAP, overall and in `targets` and `attacks`, and the unique records that are copied."""
    return _risk(original, release, _stack(original, release, study), study)


def joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | second | {"undefined": first["undefined"] | second["undefined"]}


def _stack(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> Stack:
    if len(original) == 0 or len(release) == 0:
        raise InputError("There is nothing to score: both files need at least one record.")
    return stack([original, release], study.columns)


def _risk(
    original: pd.DataFrame, release: pd.DataFrame, stacked: Stack, study: Study
) -> dict[str, Any]:
    between = between_steps(original, release, study)

    def stacks(variables: Sequence[str]) -> Iterable[Stack]:
        if not between.keys() & variables:
            return [stacked]
        return (stack([original, r], variables) for r in roundings(release, between, variables))

    counts = [_copies(one, study.columns) for one in stacks(study.columns)]
    unique = len(counts[0])
    copied = max(map(np.count_nonzero, counts))
    if any(rounded.scattered for rounded in between.values()):
        either = stack([original, _either_way(original, release, between, study)], study.columns)
        copied = max(copied, np.count_nonzero(_copies(either, study.columns)))
    uniques = {
        "unique_records": unique,
        "replicated_uniques": max(np.count_nonzero(each == 1) for each in counts) / stacked.size,
        "copied_uniques": copied / unique if unique else np.nan,
    }
    attacked = stacks(list(dict.fromkeys(study.keys + study.targets)))
    return joined(explained(uniques, NO_UNIQUES), _inference(attacked, study))


def _copies(stacked: Stack, variables: Sequence[str]) -> np.ndarray:
    """How often the release holds each record that is unique in the original on these variables."""
    records = combine(stacked.columns[name] for name in variables)
    unique = np.bincount(records.codes[: stacked.size], minlength=records.levels) == 1
    return np.bincount(records.codes[stacked.size :], minlength=records.levels)[unique]


def _either_way(
    original: pd.DataFrame, release: pd.DataFrame, between: dict[str, Rounded], study: Study
) -> pd.DataFrame:
    """The real records that the release's become when each number may round either way."""
    records = release.reset_index(drop=True)
    settled = [name for name in study.columns if name not in between]
    for name, rounded in between.items():
        ways = (rounded.down[records.index], rounded.up[records.index])
        records = pd.concat([records.assign(**{name: way}) for way in ways])
        settled.append(name)
        cells = combine(stack([original, records], settled).columns.values()).codes
        real = np.isin(cells[len(original) :], cells[: len(original)])
        again = pd.MultiIndex.from_arrays([records.index, cells[len(original) :]]).duplicated()
        records = records[real & ~again]
    return records


def _inference(stacks: Iterable[Stack], study: Study) -> dict[str, Any]:
    """Each attack is scored under the rounding that suits the intruder best."""
    tried, repu = [], 0.0
    for stacked in stacks:
        attacks = plan_attacks(stacked, study)
        if attacks is None:
            overall = UNDEFINED_RISK | dict.fromkeys(("repu", "dorig", "disco"), np.nan)
            overall |= {"tcap_numerator": 0, "tcap_denominator": 0}
            return explained(overall, NO_ATTACK) | {"targets": [], "attacks": []}
        tried.append(attacks.outcomes(stacked.release))
        repu = max(repu, np.count_nonzero(_copies(stacked, study.keys) == 1) / stacked.size)
    assert attacks is not None
    right, claims = np.stack(tried, axis=1)
    best = np.lexsort((claims, right / np.maximum(claims, 1)), axis=0)[-1]
    outcomes = np.stack([right, claims])[:, best, np.arange(len(best))]
    disclosed = {"dorig": attacks.outcomes(EVERYONE)[0], "disco": right.max(axis=0)}
    targets = np.array([target for _, target in attacks.names])
    all_keys = np.array([keys == study.key_sets[-1] for keys, _ in attacks.names])

    def over(chosen: Any, **extra: float) -> dict[str, Any]:
        baselines = attacks.baselines[chosen]
        scores = mean_risk(outcomes[:, chosen], baselines, stacked.size)
        correct, matched = outcomes[:, chosen].sum(axis=1).astype(int)
        scores |= {"tcap_numerator": correct, "tcap_denominator": matched, **extra}
        return explained(scores, NO_MATCH if (baselines < 1).any() else ONE_VALUE)

    def summary(chosen: np.ndarray) -> dict[str, Any]:
        counted = chosen & all_keys & (attacks.baselines < 1)
        shares = {
            name: counts[counted].mean() / stacked.size if counted.any() else np.nan
            for name, counts in disclosed.items()
        }
        return over(chosen, repu=repu, **shares)

    return summary(np.full(len(targets), True)) | {
        "targets": [{"target": target} | summary(targets == target) for target in study.targets],
        "attacks": [
            {"target": target, "keys": list(keys)} | over([index])
            for index, (keys, target) in enumerate(attacks.names)
        ],
    }
