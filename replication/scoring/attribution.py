"""TCAP: how often an intruder who knows some keys would infer a target correctly.

An *attack* is one set of keys against one target. A *class* is the people who share its keys.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit

from replication.estimation.combinations import Numbered, combine, examples
from replication.scoring.counting import Cells, Rows, Stack, lay_out, stack
from replication.study import SMALLEST_SHOWN, Study

UNDEFINED_RISK = dict.fromkeys(("tcap", "baseline", "marginal_tcap", "coverage"), np.nan)


class Attacks(NamedTuple):
    """`cells` has a table of class by target value for each attack, then one for each key set."""

    names: list[tuple[tuple[str, ...], str]]
    baselines: np.ndarray
    cells: Cells
    class_of: np.ndarray
    class_size: np.ndarray
    records: int

    def outcomes(self, rows: Rows) -> np.ndarray:
        """For each attack, the original records that it gets right, and those that it matches."""
        outcomes = np.zeros((2, len(self.names)))
        counts, cells = self.cells.tally(rows), self.cells
        _attack(counts, cells.original, self.class_of, self.class_size, cells.bounds, outcomes)
        return outcomes * (self.baselines < 1)


def plan_attacks(stacked: Stack, study: Study) -> Attacks | None:
    """Every key set against every target, or None if the study lacks either."""
    names = [(keys, target) for target in study.targets for keys in study.key_sets]
    if not names:
        return None
    columns = stacked.columns
    classes = {keys: combine(columns[key] for key in keys) for keys in study.key_sets}
    targets = {name: _merged(columns[name], stacked.size) for name in study.targets}
    joint = [combine([classes[keys], targets[target]]) for keys, target in names]
    cells = lay_out([(column,) for column in (*joint, *classes.values())], stacked.size)
    first_class = dict(zip(classes, cells.bounds[len(names) :], strict=False))
    class_of = np.concatenate(
        [
            classes[keys].codes[examples(column)] + first_class[keys]
            for (keys, _), column in zip(names, joint, strict=True)
        ]
    ).astype(np.uint32)
    baseline = {name: _baseline(column.codes[: stacked.size]) for name, column in targets.items()}
    baselines = np.array([baseline[target] for _, target in names])
    return Attacks(names, baselines, cells, class_of, cells.original[class_of], stacked.size)


def mean_risk(
    outcomes: np.ndarray, baselines: np.ndarray, records: int, weights: np.ndarray | None = None
) -> dict[str, float]:
    """TCAP over the attacks that match someone, rescaled by the baseline of those same attacks."""
    correct, matched = outcomes
    weights = matched > 0 if weights is None else weights
    total = weights.sum()
    if total == 0:
        tcap, baseline, marginal = np.nan, baselines.mean(), np.nan
    else:
        tcap = weights @ (correct / np.where(matched > 0, matched, 1)) / total
        baseline = weights @ baselines / total
        marginal = (tcap - baseline) / (1 - baseline)
    return {
        "tcap": tcap,
        "baseline": baseline,
        "marginal_tcap": marginal,
        "coverage": matched.sum() / max(np.count_nonzero(baselines < 1), 1) / records,
        "undefined_attacks": len(matched) - total,
    }


def risk_curve(population: pd.DataFrame, study: Study, fractions: Sequence[float]) -> pd.DataFrame:
    """The expected TCAP of a sample at each fraction, without drawing one.

    A sample is unanimous for a value that c of a class's n people hold with probability close to
    (1 - f)^(n - c) - (1 - f)^n. Each attack counts by its chance of matching anyone at all.
    """
    variables = list(dict.fromkeys(study.keys + study.targets))
    attacks = plan_attacks(stack([population], variables), study) if variables else None
    curve = pd.DataFrame({"fraction": fractions})
    if attacks is None:
        return curve.assign(**UNDEFINED_RISK)
    missed = 1 - np.array(fractions)[:, None]
    expected = np.zeros((len(fractions), 3, len(attacks.names)))
    for attack in np.flatnonzero(attacks.baselines < 1):
        span = slice(*attacks.cells.bounds[attack : attack + 2])
        # Cells of the same two sizes behave alike, and there are few such pairs. Packed into one
        # integer, they are quick to count.
        sizes = attacks.class_size[span].astype(np.int64) << 32 | attacks.cells.original[span]
        sizes, repeats = np.unique(sizes, return_counts=True)
        n, c = np.divmod(sizes, 1 << 32)
        chance = missed ** (n - c) - missed**n
        anyone = 1 - np.prod((1 - chance) ** repeats, axis=1)
        expected[..., attack] = np.c_[chance @ (repeats * c), chance @ (repeats * n), anyone]
    scores = [mean_risk(row[:2], attacks.baselines, attacks.records, row[2]) for row in expected]
    return curve.join(pd.DataFrame(scores).drop(columns="undefined_attacks"))


def _merged(target: Numbered, size: int) -> Numbered:
    """If the rare values are rare even together, they join the least common of the others."""
    counts = np.bincount(target.codes[:size], minlength=target.levels)
    rare, common = (counts > 0) & (counts < SMALLEST_SHOWN), counts >= SMALLEST_SHOWN
    if not (0 < counts[rare].sum() < SMALLEST_SHOWN and common.any()):
        return target
    host = np.flatnonzero(common)[counts[common].argmin()]
    return Numbered(np.where(rare[target.codes], host, target.codes), target.levels)


def _baseline(codes: np.ndarray) -> float:
    """The sum of squared shares. Rare values share their total equally, so none's count shows."""
    counts = np.bincount(codes).astype(float)
    rare = (counts > 0) & (counts < SMALLEST_SHOWN)
    if rare.any():
        counts[rare] = counts[rare].mean()
    return np.square(counts / len(codes)).sum()


@njit(cache=True, nogil=True)
def _attack(
    counts: np.ndarray,
    original: np.ndarray,
    class_of: np.ndarray,
    class_size: np.ndarray,
    bounds: np.ndarray,
    outcomes: np.ndarray,
) -> None:
    for attack in range(outcomes.shape[1]):
        correct, matched = 0, 0
        for cell in range(np.uint64(bounds[attack]), np.uint64(bounds[attack + 1])):
            unanimous = (counts[cell] > 0) & (counts[cell] == counts[class_of[cell]])
            correct += unanimous * original[cell]
            matched += unanimous * class_size[cell]
        outcomes[0, attack], outcomes[1, attack] = correct, matched
