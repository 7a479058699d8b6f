"""Logit, probit and linear models on terms that the caller writes, with honest failures.

A term that is absent, aliased or separated is NaN, with its reason. So no contrast changes its
meaning when the reference group is missing, and none that runs off to infinity passes as converged.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.combinations import collapse
from replication.estimation.design import KINDS, Design, Fit, design_of
from replication.estimation.fitted import GROUP_SD, INTERCEPT, FittedModel, describe
from replication.estimation.multilevel import random_intercept_logit
from replication.estimation.newton import GLM_PROBIT, LINEAR, LOGIT, SINGULAR, Patterns
from replication.reading.limits import MOST_RECORDS

PERFECT_FIT = 1e-6
"""A cell fitted to within this many people is one whose estimate is running off to infinity."""


def regression(
    outcome: pd.Series,
    terms: pd.DataFrame,
    kind: str = "logit",
    weights: pd.Series | None = None,
    groups: pd.Series | None = None,
) -> FittedModel:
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
    rows = pd.concat([terms, outcome, groups], axis=1, ignore_index=True)
    cells, counts = collapse(rows, weights)
    cells = cells.sort_values(list(cells))  # so that the order of the records changes nothing
    n = counts[cells.index].to_numpy()
    *numbers, y = cells.iloc[:, : terms.shape[1] + 1].to_numpy(float).T
    if cells.isna().any(axis=None) or not (kind == "linear" or np.isin(y, (0, 1)).all()):
        raise InputError("A model takes no blanks, and a logit's or probit's outcome is 0 or 1.")

    names, columns = pd.Index([INTERCEPT, *terms.columns]), np.arange(1 + len(numbers))
    link = GLM_PROBIT if kind == "probit" else KINDS[kind]
    design = design_of(
        link, y, {}, dict(zip(terms, numbers, strict=True)), np.ones(len(y), bool), n
    )
    aliased = ~_identify(design, design.patterns)[0]
    reasons: dict[Hashable, str] = dict.fromkeys(names[aliased], "aliased")
    fit, kept, identified = _fit(design)
    values, covariance = design.coefficients(fit, columns)
    if groups is not None:
        kind, names = "multilevel logit", names.append(pd.Index([GROUP_SD]))
        used = kept[design.pattern - 1]
        member = pd.factorize(cells.iloc[used, -1])[0]
        several = len(set(member)) > 1
        values, identified = np.append(values, np.nan), np.append(identified, several)
        covariance = np.pad(covariance, (0, 1))
        reasons[GROUP_SD] = "fewer than two groups"
        if several:
            basis = np.flatnonzero(np.isfinite(values))
            x, fitted = np.column_stack([np.ones(len(y)), *numbers])[used], [*basis, -1]
            values[fitted], covariance[np.ix_(fitted, fitted)] = random_intercept_logit(
                x[:, basis], y[used], n[used], member, values[basis]
            )
            reasons |= dict.fromkeys(names[identified], "no convergence")
    lost = ~(identified & (np.diag(covariance) >= 0))
    values[lost] = covariance[lost] = covariance[:, lost] = np.nan
    estimates = pd.Series(values, names).rename(outcome.name)
    return describe(kind, design, columns, estimates, covariance, reasons)


def _are_counts(weights: pd.Series) -> bool:
    n = np.asarray(weights, dtype=float)
    return bool(((n >= 0) & (n == n.round())).all() and n.sum() <= MOST_RECORDS)


def _fit(design: Design) -> tuple[Fit, np.ndarray, np.ndarray]:
    """Fit, set aside the patterns that are predicted perfectly, and fit the rest again.

    Those say nothing about any finite coefficient, so the terms that only they identify are exactly
    the separated ones. Also gives the patterns that are kept, and the terms that they identify.
    """
    from scipy.special import expit, ndtr

    records, _, outcome, numbers = design.patterns
    kept = np.full(len(records), design.kind == LINEAR or len(set(outcome)) > 1)
    while True:
        patterns = design.patterns.only(kept)
        identified, design.free[:] = _identify(design, patterns)
        fit = design.fit(patterns)
        margin = outcome * (fit.estimates[0] + fit.estimates[1:] @ numbers)
        missed = records * (expit if design.kind == LOGIT else ndtr)(-margin)
        perfect = kept & (missed < max(PERFECT_FIT, SINGULAR * records.sum()))
        if design.kind == LINEAR or not perfect.any():
            return fit, kept, identified
        kept &= ~perfect


def _identify(design: Design, patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """With the numbers' centres put back, since the intercept's meaning depends on them."""
    shifts = (design.centres / design.scales)[1:-1, None]
    every = design._replace(free=np.ones_like(design.free))
    return every.identify(patterns._replace(numbers=patterns.numbers + shifts))
