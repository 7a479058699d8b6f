"""A model by statsmodels and dense algebra, which shares no code with the package's fit."""

import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.linalg import qr
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from replication.estimation.fitted import INTERCEPT, ONE_OUTCOME, TOO_FEW

FAMILIES = {
    "logit": families.Binomial(),
    "probit": families.Binomial(families.links.Probit()),
    "linear": families.Gaussian(),
}


def plain_regression(outcome, terms, kind):
    x, y = np.c_[np.ones(len(terms)), terms.to_numpy(float)], outcome.to_numpy(float)
    names = pd.Index([INTERCEPT, *terms.columns])
    basis, unidentified, *fit = _fit(x, y, kind)
    cause = ONE_OUTCOME if len(set(y)) == 1 else TOO_FEW if kind == "linear" else "separated"
    reasons = dict.fromkeys(names[unidentified], cause)
    reasons |= dict.fromkeys(names[_identify(x)[1]], "aliased")
    reasons |= dict.fromkeys(names[~x.any(axis=0)], "no records")
    values, variances = (
        pd.Series(part, names[basis]).reindex(names).mask(names.isin(list(reasons))) for part in fit
    )

    indicator, highest = _indicators(x), y == (y.max() if kind == "linear" else 1)
    by_outcome = np.array([np.ones(len(y))] if kind == "linear" else [y, 1 - y])
    having, total = by_outcome @ x, by_outcome.sum(axis=1, keepdims=True)
    sides = np.where(indicator, [having, total - having], total)
    groups = sides.sum(axis=1).min(axis=0)
    return SimpleNamespace(
        values=values,
        variances=variances,
        records=sides.min(axis=(0, 1)),
        spread=np.where(indicator, 1, 2 * x.std(axis=0)),
        split=x.T @ np.c_[highest, ~highest],
        size=len(y),
        smallest_group=min(groups[groups > 0], default=0),
        reasons=reasons,
    )


def _fit(x, y, kind):
    """Fit, set aside the records that are predicted perfectly, and fit the rest again."""
    if kind == "linear":
        kept = np.full(len(y), len(set(y)) > 1 and len(y) > len(_identify(x)[0]))
    else:
        kept = ~x[:, _indicators(x) & ((y @ x == 0) | ((1 - y) @ x == 0))].any(axis=1)
        kept &= len(set(y[kept])) > 1
    while True:
        basis, unidentified = _identify(x[kept])
        if not kept.any():
            return basis, unidentified, np.empty(0), np.empty(0)
        with warnings.catch_warnings(action="ignore"):
            result = GLM(y[kept], x[kept][:, basis], FAMILIES[kind], hasconst=True).fit(maxiter=60)
            perfect = np.abs(y[kept] - result.mu) < 1e-6
        if kind == "linear" or not perfect.any():
            return basis, unidentified, result.params, np.diag(result.cov_params())
        kept[kept] = ~perfect


def _indicators(x):
    return ((x == 0) | (x == 1)).all(axis=0) & (np.arange(x.shape[1]) > 0)


def _identify(x):
    """A set of columns of full rank, and which columns are part of any linear dependence."""
    products = x.T @ x
    length = np.sqrt(np.diag(products)) + ~x.any(axis=0)
    products /= np.outer(length, length)
    eigenvalues, vectors = np.linalg.eigh(products)
    null = eigenvalues < 1e-11
    pivots = qr(products, mode="r", pivoting=True)[1]
    return np.sort(pivots[: (~null).sum()]), (vectors[:, null] ** 2).sum(axis=1) > 1e-10
