"""A fitted model: its coefficients, the records behind each, and why any has no estimate."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from replication.estimation.design import Design
from replication.estimation.estimates import Estimates

INTERCEPT = "Intercept"
INTERCEPTS = (INTERCEPT, "const")
GROUP_SD = "SD of the random intercepts"
ONE_OUTCOME = "the outcome does not vary"
TOO_FEW = "too few records"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedModel(Estimates):
    """`records` is the smallest cell of each term's table against the outcome."""

    covariance: pd.DataFrame
    reasons: Mapping[Hashable, str]
    spread: pd.Series
    """A comparable step in each term: 1 for an indicator, two SDs for a number."""
    split: pd.DataFrame
    """For each indicator, its records with the outcome's highest value, and its other records."""
    intercepts: tuple[Hashable, ...] = (INTERCEPT,)
    coding: Mapping[str, tuple] = field(default_factory=dict)
    """The levels of each factor in a formula, and under "" those of the outcome."""

    def without(self, reasons: Mapping[Hashable, str]) -> "FittedModel":
        """With no estimate for these terms."""
        lost = self.values.index.isin(list(reasons))[:, None]
        return replace(
            self,
            values=self.values.mask(lost),
            variances=self.variances.mask(lost),
            covariance=self.covariance.mask(lost | lost.T),
            reasons={**self.reasons, **reasons},
        )

    def on_grid_of(self, original: Estimates) -> tuple[np.ndarray, np.ndarray]:
        terms = original.values.index
        return self.values.reindex(terms).to_numpy(), self.variances.reindex(terms).to_numpy()

    def problems(self, original: Estimates) -> Mapping[Hashable, str]:
        estimated = self.values.dropna().index
        lost = original.values.dropna().index.difference(estimated, sort=False)
        return {term: self.reasons.get(term, "no records") for term in lost}


def describe(
    kind: str,
    design: Design,
    columns: np.ndarray,
    estimates: pd.Series,
    covariance: np.ndarray,
    reasons: Mapping[Hashable, str],
) -> FittedModel:
    """The `estimates` are of the design's `columns`, and then of any `GROUP_SD`.

    A blank one that has records, and none of the `reasons`, is put down to the outcome.
    """
    names, terms = estimates.index, estimates.index[: len(columns)]
    outcome, linear = design.patterns.outcome, kind == "linear"
    highest = outcome == (outcome.max(initial=-np.inf) if linear else 1)
    split = _sums(design, [highest, ~highest])[:, columns]
    indicator, size = _indicators(design)[columns], int(split[:, 0].sum())
    having = split.sum(axis=0, keepdims=True) if linear else split
    sides = np.where(indicator, [having, having[:, :1] - having], having[:, :1])
    groups = sides.sum(axis=1).min(axis=0)
    varies = np.isin(columns, _numbers(design)[design.patterns.numbers.any(axis=1)])
    spread = np.where(indicator, 1, 2 * design.scales[columns] * varies)

    cause = ONE_OUTCOME if len(np.unique(outcome)) == 1 else TOO_FEW if linear else "separated"
    reasons = {**reasons, **dict.fromkeys(terms[absent(design)[columns]], "no records")}
    records = pd.Series(sides.min(axis=(0, 1)), terms).reindex(names, fill_value=size)
    return FittedModel(
        kind=kind,
        values=pd.DataFrame({estimates.name: estimates}),
        variances=pd.DataFrame({estimates.name: np.diag(covariance)}, names),
        records=pd.DataFrame({estimates.name: records}),
        size=size,
        smallest_group=int(min(groups[groups > 0], default=0)),
        unscored=(GROUP_SD,),
        covariance=pd.DataFrame(covariance, names, names),
        reasons={name: reasons.get(name, cause) for name in names[estimates.isna()]},
        spread=pd.Series(spread, terms).reindex(names, fill_value=1),
        split=pd.DataFrame(split.T, terms),
    )


def absent(design: Design) -> np.ndarray:
    """Which columns no record has."""
    present = np.isin(np.arange(len(design.free)), design.columns)
    numbers = _numbers(design)
    present[numbers] = design.patterns.numbers.any(axis=1) | (design.centres[numbers] != 0)
    return ~present


def _numbers(design: Design) -> np.ndarray:
    return np.arange(len(design.free) - len(design.patterns.numbers), len(design.free))


def _indicators(design: Design) -> np.ndarray:
    """Which columns hold only 0 and 1, the intercept aside."""
    indicator = design.centres[:-1] == 0
    indicator[_numbers(design)] &= np.isin(design.patterns.numbers, (0, 1)).all(axis=1)
    indicator[design.intercept] = False
    return indicator


def _sums(design: Design, parts: list[np.ndarray]) -> np.ndarray:
    """Each column's sum, in the data's units, over each part of the patterns."""
    records, group, _, numbers = design.patterns
    sums = np.zeros((len(parts), len(design.free)))
    for row, counts in zip(sums, records * np.array(parts), strict=True):
        np.add.at(row, design.columns, np.bincount(group, counts, len(design.columns))[:, None])
        row[_numbers(design)] = numbers @ counts
    return sums * design.scales[:-1] + sums[:, [design.intercept]] * design.centres[:-1]
