"""The random-intercept logit by Laplace's approximation, as lme4's `glmer` fits it by default."""

import numpy as np


def random_intercept_logit(
    x: np.ndarray, y: np.ndarray, n: np.ndarray, group: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients followed by the SD of the intercepts, and their covariance.

    Each row stands for `n` people with outcome `y`. The covariance is NaN if the fit fails.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    modes = np.zeros(group.max() + 1)

    def by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(group, values)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the approximate log likelihood, and its exact gradient."""
        fixed, sd = x @ parameters[:-1], parameters[-1]
        for _ in range(100):  # Newton's method for each group's standardised intercept.
            linear = fixed + sd * modes[group]
            p = expit(linear)
            residual, weight = n * (y - p), n * p * (1 - p)
            residuals, weights = by_group(residual), by_group(weight)
            curvature = 1 + sd**2 * weights
            step = (sd * residuals - modes) / curvature
            if np.abs(step).max() < 1e-9:
                break
            modes[:] += step / np.maximum(1, np.abs(sd * step))
        likelihood = n @ (y * linear - np.logaddexp(0, linear))
        likelihood -= (modes @ modes + np.log(curvature).sum()) / 2

        # The curvature moves with the parameters, both directly and through the modes.
        skew, pull = weight * (1 - 2 * p), sd**2 / curvature
        skews = by_group(skew)
        by_fixed = (residual - pull[group] * (skew - (pull * skews)[group] * weight) / 2) @ x
        shift = modes + sd * (residuals - sd * weights * modes) / curvature
        by_sd = modes @ residuals - (sd * weights / curvature + pull * skews * shift / 2).sum()
        return -likelihood, -np.append(by_fixed, by_sd)

    def hessian(parameters: np.ndarray) -> np.ndarray:
        steps = 1e-6 / np.append(np.abs(x).max(axis=0), 1)
        here = loss(parameters)[1]
        slopes = np.array([loss(parameters + move)[1] - here for move in np.diag(steps)])
        slopes /= steps[:, None]
        return (slopes + slopes.T) / 2

    # The search runs in units of rough standard errors, where the surface is nearly round.
    origin = np.append(start, 0.2)
    curvatures, directions = np.linalg.eigh(hessian(origin))
    axes = directions / np.sqrt(np.maximum(np.abs(curvatures), 1))

    def rescaled(position: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(origin + axes @ position)
        return value, gradient @ axes

    found = minimize(rescaled, np.zeros(len(origin)), jac=True, method="BFGS", tol=1e-4)
    estimate = origin + axes @ found.x
    estimate[-1] = abs(estimate[-1])  # The likelihood is symmetric in the SD.
    converged = np.abs(found.jac).max() < 1e-2
    return estimate, np.linalg.pinv(hessian(estimate)) * (1 if converged else np.nan)
