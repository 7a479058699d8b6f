"""Fit a model to a matrix of terms, with survey weights or robust errors if they are asked for."""

from typing import NamedTuple

import numpy as np

from replication.estimation.results import NEAR_MAXIMUM, NoConvergence
from replication.study.formulas import MOST_TERMS

MOST_STEPS = 60
SETTLED = 1e-9


class Maximum(NamedTuple):
    """The estimates, each record's weighted score, and the observed information."""

    estimates: np.ndarray
    scores: np.ndarray
    information: np.ndarray


def maximised(
    kind: str, y: np.ndarray, x: np.ndarray, weights: np.ndarray | None, robust: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coefficients, their covariance, and the variances that the model itself implies.

    The fit is made on an orthogonal basis, so no term's units or aliasing can upset it.
    """
    n, lengths = len(y), np.linalg.norm(x, axis=0)
    lengths[lengths == 0] = 1
    _, sizes, directions = np.linalg.svd(np.linalg.qr(x / lengths, "r"), full_matrices=False)
    kept = sizes > 1e-11 * sizes[0]
    back = directions[kept].T / sizes[kept] / lengths[:, None] * n**0.5
    basis, rank = x @ back, int(kept.sum())
    w = np.ones(n) if weights is None else weights / weights.mean()
    try:
        fit = _ordered(y, basis, w) if kind == "ordered" else _glm(kind, y, basis, w)
        bread = np.linalg.inv(fit.information)
    except ValueError:
        raise NoConvergence from None
    total, spare = fit.scores.sum(axis=0), n - len(bread)
    if spare < 1 or not (kind == "linear" or abs(total @ bread @ total) < NEAR_MAXIMUM**2):
        raise NoConvergence
    covariance = bread
    if robust or weights is not None:
        influence = fit.scores @ bread
        covariance = influence.T @ influence * n / (spare if weights is None else n - 1)
    elif kind == "linear":
        covariance = bread * ((y - basis @ fit.estimates) ** 2).sum() / spare
    if kind == "linear":
        # The floor keeps rounding error from deciding the overlap of two perfect fits.
        covariance = covariance + bread * y.var() * 1e-12
    own, implied = (back @ each[:rank, :rank] @ back.T for each in (covariance, bread))
    return back @ fit.estimates[:rank], own, np.diag(implied)


def _glm(kind: str, y: np.ndarray, x: np.ndarray, w: np.ndarray) -> Maximum:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    family = {
        "linear": families.Gaussian(),
        "logit": families.Binomial(),
        "probit": families.Binomial(families.links.Probit()),
        "poisson": families.Poisson(),
    }[kind]
    model = GLM(y, x, family, var_weights=w, hasconst=True)
    found = model.fit(maxiter=MOST_STEPS, scale=1.0, atol=SETTLED, rtol=1e-13).params
    return Maximum(found, model.score_obs(found, scale=1.0), -model.hessian(found, scale=1.0))


def _ordered(y: np.ndarray, x: np.ndarray, w: np.ndarray) -> Maximum:
    """An ordered logit whose first cut is 0, with the other cuts as its last estimates.

    statsmodels' own takes no weights, and its numerical derivatives take minutes on a census.
    """
    from scipy.special import expit, logit

    rank = np.unique(y, return_inverse=True)[1]
    if rank.max() > MOST_TERMS:  # A release may have far more values than its original.
        raise NoConvergence
    cuts = logit(np.bincount(rank, w).cumsum()[:-1] / w.sum())
    free = np.arange(1, len(cuts))
    upper, lower = (np.hstack([-x, rank[:, None] == free + shift]) for shift in (0, 1))
    estimates = np.r_[-cuts[0] * x.mean(axis=0), cuts[1:] - cuts[0]]
    best, step = -np.inf, np.zeros(len(estimates))
    for _ in range(MOST_STEPS):
        high = np.where(rank == len(cuts), 1, expit(upper @ estimates))
        low = np.where(rank == 0, 0, expit(lower @ estimates))
        likelihood = w @ np.log(high - low)
        if not likelihood > best - NEAR_MAXIMUM:
            step /= 2
            estimates = estimates - step
            continue
        a, b = high * (1 - high) / (high - low), low * (1 - low) / (high - low)
        scores = upper * a[:, None] - lower * b[:, None]
        information = (scores.T * w) @ scores - (upper.T * (w * a * (1 - 2 * high))) @ upper
        information += (lower.T * (w * b * (1 - 2 * low))) @ lower
        best, step = likelihood, np.linalg.solve(information, w @ scores)
        if w @ scores @ step < SETTLED:
            return Maximum(estimates + step, scores * w[:, None], information)
        estimates = estimates + step
    raise NoConvergence
