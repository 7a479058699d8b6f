"""Logit, probit and linear models: statsmodels on collapsed cells, with honest failures.

statsmodels reports convergence for a separated term, and its pseudo-inverse changes what a contrast
means when the reference group is missing. Here such terms are NaN, each with its reason.
"""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.estimates import Estimates
from replication.estimation.multilevel import random_intercept_logit
from replication.reading.limits import MOST_RECORDS

INTERCEPT = "Intercept"
GROUP_SD = "SD of the random intercepts"
ONE_OUTCOME = "the outcome does not vary"
TOO_FEW = "too few records"
PERFECT_FIT = 1e-6
"""A cell fitted to within this many people is one whose estimate is running off to infinity."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Estimates):
    """`records` is the smallest cell of each term's table against the outcome."""

    covariance: pd.DataFrame
    reasons: Mapping[Hashable, str]
    spread: pd.Series
    """A comparable step in each term: 1 for an indicator, two SDs for a number."""
    split: pd.DataFrame
    """For each indicator, its records with the outcome's highest value, and its other records."""

    def on_grid_of(self, original: Estimates) -> tuple[np.ndarray, np.ndarray]:
        terms = original.values.index
        return self.values.reindex(terms).to_numpy(), self.variances.reindex(terms).to_numpy()

    def problems(self, original: Estimates) -> Mapping[Hashable, str]:
        estimated = self.values.dropna().index
        lost = original.values.dropna().index.difference(estimated, sort=False)
        return {term: self.reasons.get(term, "no records") for term in lost}


def regression(
    outcome: pd.Series,
    terms: pd.DataFrame,
    kind: str = "logit",
    weights: pd.Series | None = None,
    groups: pd.Series | None = None,
) -> Model:
    """Fit `outcome` on an intercept and the columns of `terms`, which fix the reference groups.

    `weights` count each row's records. With `groups`, a logit gains a random intercept for each.
    """
    if groups is not None and kind != "logit":
        raise ValueError("Only a logit can have random intercepts.")
    if weights is not None and not _are_counts(weights):
        raise InputError(
            f"`weights` must count records: whole numbers, adding up to {MOST_RECORDS:,} at most. "
            "Survey weights would give standard errors that are far too small."
        )
    if terms.columns.has_duplicates or INTERCEPT in terms:
        raise InputError(f"Give each term a name of its own, other than {INTERCEPT!r}.")
    # Ordered by their hashes, the cells give the same fit whatever the order of the records.
    rows = pd.concat([terms, outcome, groups], axis=1, ignore_index=True)
    hashes = pd.util.hash_pandas_object(rows, index=False).to_numpy()
    _, first, cell = np.unique(hashes, return_index=True, return_inverse=True)
    n = np.bincount(cell, weights).astype(float)
    first, n = first[n > 0], n[n > 0]
    x = np.column_stack([np.ones(len(first)), terms.iloc[first].to_numpy(float)])
    y = outcome.to_numpy(float)[first]

    names = pd.Index([INTERCEPT, *terms.columns])
    reasons = dict.fromkeys(names[_identify(x)[1]], "aliased")
    reasons |= dict.fromkeys(names[~x.any(axis=0)], "no records")
    informative, basis, unidentified, estimate, covariance = _fit(x, y, n, kind)
    cause = ONE_OUTCOME if len(set(y)) == 1 else TOO_FEW if kind == "linear" else "separated"
    reasons = dict.fromkeys(names[unidentified], cause) | reasons
    fitted = names[basis]
    records, smallest_group, spread = _describe(x, y, n, binary=kind != "linear")
    if groups is not None:
        names = names.append(pd.Index([GROUP_SD]))
        records, spread = np.append(records, n.sum()), np.append(spread, 1)
        member = pd.factorize(groups)[0][first][informative]
        if len(set(member)) > 1:
            fitted = fitted.append(names[-1:])
            estimate, covariance = random_intercept_logit(
                x[informative][:, basis], y[informative], n[informative], member, estimate
            )
        else:
            reasons[GROUP_SD] = "fewer than two groups"

    all_terms = pd.DataFrame(covariance, fitted, fitted).reindex(index=names, columns=names)
    failed = ~(np.diag(all_terms) >= 0)
    reasons = dict.fromkeys(names[failed], "no convergence") | reasons
    sound = ~names.isin(list(reasons))
    highest = y == (y.max(initial=-np.inf) if kind == "linear" else 1)

    def column(values: object) -> pd.DataFrame:
        return pd.DataFrame({outcome.name: values}, names)

    return Model(
        kind=kind if groups is None else "multilevel logit",
        values=column(np.where(sound, pd.Series(estimate, fitted).reindex(names), np.nan)),
        variances=column(np.where(sound, np.diag(all_terms), np.nan)),
        records=column(records),
        size=int(n.sum()),
        smallest_group=smallest_group,
        unscored=(GROUP_SD,),
        covariance=all_terms,
        reasons=reasons,
        spread=pd.Series(spread, names),
        split=pd.DataFrame(x.T @ np.c_[n * highest, n * ~highest], names[: x.shape[1]]),
    )


def supports(
    having: np.ndarray, total: np.ndarray, indicator: np.ndarray
) -> tuple[np.ndarray, int]:
    """Each term's smallest cell against the outcome, and the smallest group that any term makes."""
    sides = np.where(indicator, [having, total - having], total)
    groups = sides.sum(axis=1).min(axis=0)
    return sides.min(axis=(0, 1)), int(min(groups[groups > 0], default=0))


def _are_counts(weights: pd.Series) -> bool:
    n = np.asarray(weights, dtype=float)
    return bool(((n >= 0) & (n == n.round())).all() and n.sum() <= MOST_RECORDS)


def _fit(x: np.ndarray, y: np.ndarray, n: np.ndarray, kind: str) -> tuple[np.ndarray, ...]:
    """Fit, set aside the cells that are predicted perfectly, and fit the rest again.

    Those cells say nothing about any finite coefficient, so the terms that only they identify are
    exactly the separated ones.
    """
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    family = {
        "logit": families.Binomial(),
        "probit": families.Binomial(families.links.Probit()),
        "linear": families.Gaussian(),
    }[kind]
    if kind == "linear":
        informative = np.full(len(y), len(set(y)) > 1 and n.sum() > len(_identify(x)[0]))
    else:
        informative = _undecided(x, y)
    while True:
        basis, unidentified = _identify(x[informative])
        if not informative.any():
            return informative, basis, unidentified, np.empty(0), np.empty((0, 0))
        design, weights = x[informative][:, basis], n[informative]
        with warnings.catch_warnings(action="ignore"):  # Separation is reported below instead.
            model = GLM(y[informative], design, family, freq_weights=weights, hasconst=True)
            result = model.fit(maxiter=60)
            perfect = weights * np.abs(y[informative] - result.mu) < PERFECT_FIT
        if kind == "linear" or not perfect.any():
            trusted = 1 if result.converged else np.nan
            return informative, basis, unidentified, result.params, trusted * result.cov_params()
        informative[informative] = ~perfect


def _undecided(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The cells outside every category with one outcome, which a fit would be slow to find."""
    decisive = _indicators(x) & ((y @ x == 0) | ((1 - y) @ x == 0))
    undecided = ~x[:, decisive].any(axis=1)
    return np.logical_and(undecided, len(set(y[undecided])) > 1)


def _indicators(x: np.ndarray) -> np.ndarray:
    """Which columns hold only 0 and 1, the intercept aside."""
    indicator = ((x == 0) | (x == 1)).all(axis=0)
    indicator[0] = False
    return indicator


def _identify(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A set of columns of full rank, and which columns are part of any linear dependence."""
    from scipy.linalg import qr

    products = x.T @ x
    length = np.sqrt(np.diag(products)) + ~x.any(axis=0)
    products /= np.outer(length, length)
    eigenvalues, vectors = np.linalg.eigh(products)
    null = eigenvalues < 1e-11
    pivots = qr(products, mode="r", pivoting=True)[1]
    return np.sort(pivots[: (~null).sum()]), (vectors[:, null] ** 2).sum(axis=1) > 1e-10


def _describe(
    x: np.ndarray, y: np.ndarray, n: np.ndarray, binary: bool
) -> tuple[np.ndarray, int, np.ndarray]:
    """The terms' `supports`, and their spreads."""
    indicator = _indicators(x)
    by_outcome = np.array([n * y, n * (1 - y)] if binary else [n])
    records, group = supports(by_outcome @ x, by_outcome.sum(axis=1, keepdims=True), indicator)
    mean = n @ x / max(n.sum(), 1)
    sd = np.sqrt(n @ (x - mean) ** 2 / max(n.sum(), 1))
    return records, group, np.where(indicator, 1, 2 * sd)
