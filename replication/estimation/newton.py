"""Logit, probit and linear fits on counted patterns, quick enough to repeat for every sample.

A *pattern* is one combination of predictors and outcome, and a *group* one combination of the
categorical predictors. Every category has a column and the numeric predictors take the last ones.
Columns that are not `free`, such as reference levels, stay at zero.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

LOGIT, PROBIT, GLM_PROBIT, LINEAR = range(4)
"""A GLM's probit, as in R, has the expected information in place of the observed."""
BOTH_OUTCOMES = 3
SCORE, WEIGHT, BY_NUMBER = range(3)
"""The sums kept for each group. From BY_NUMBER on, they are the weight times each number."""

MOST_STEPS = 200
LONGEST_STEP = 4.0
SETTLED_GAIN = 1e-11
"""Under separation the steps never shrink, but the gain in log likelihood does.

A rough fit stops at the cube of its tolerance. Followed further, a small sample's separation ends
in rounding error, which differs between processors.
"""
SINGULAR = 1e-10
"""A column with only this share of its information left depends on the columns before it."""
ALIASED = 1e-6
"""A column that weighs this much in a dependent one's regression is part of that dependence."""
WORST_MARGIN = -35.0
"""Much below this the normal tail underflows, and a probit's score would be 0/0."""

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


class Patterns(NamedTuple):
    """Each pattern's records, group and outcome (-1 or 1 if binary), and a row for each number."""

    records: np.ndarray
    group: np.ndarray
    outcome: np.ndarray
    numbers: np.ndarray

    def only(self, chosen: np.ndarray) -> "Patterns":
        positions = np.flatnonzero(chosen)
        return Patterns(*(part.take(positions, axis=-1) for part in self))


@kernel
def unseparated(
    patterns: Patterns, columns: np.ndarray, free: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's outcomes, once each free category with only one outcome has gone, in turn.

    Such a category's coefficient is infinite, and the others converge to the fit without it.
    Also gives each column's outcomes. Both are coded 0 for none, 1 or 2 for one, and 3 for both.
    """
    outcomes = np.zeros(len(columns), np.uint8)
    for pattern in range(len(patterns.group)):
        outcomes[patterns.group[pattern]] |= 1 + (patterns.outcome[pattern] > 0)
    while True:
        seen = np.zeros(len(free), np.uint8)
        for group in range(len(columns)):
            if outcomes[group]:
                for variable in range(columns.shape[1]):
                    seen[columns[group, variable]] |= outcomes[group]
        pure, dropping = np.zeros(len(free), np.bool_), False
        for column in range(len(free)):
            pure[column] = free[column] and 0 < seen[column] < BOTH_OUTCOMES
            dropping |= pure[column]
        if not dropping:
            return outcomes, seen
        for group in range(len(columns)):
            for variable in range(columns.shape[1]):
                if pure[columns[group, variable]]:
                    outcomes[group] = 0


@kernel
def newton(
    patterns: Patterns,
    columns: np.ndarray,
    kind: int,
    free: np.ndarray,
    estimates: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """Move `estimates` towards the maximum likelihood, until no step is above `tolerance`.

    Returns their unscaled variances (infinite where the data do not identify one), which columns
    are independent of those before them, the sum of squared residuals, and the swept information.
    """
    size = len(free)
    information, gradient, step = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    swept, gain, squares = np.zeros(size, np.bool_), 0.0, 0.0
    for _ in range(MOST_STEPS):
        squares = _derivatives(patterns, columns, kind, estimates, gradient, information)
        slope = 0.0
        for row in range(size):
            slope += step[row] * gradient[row]
        if slope < -gain / 2:  # well past the top: go back half way
            for row in range(size):
                step[row] /= 2
                estimates[row] -= step[row]
            gain /= 2
            continue
        _sweep(information, free, swept)
        gain, longest = 0.0, 0.0
        for row in range(size):
            move = 0.0
            for column in range(size):
                move -= information[row, column] * gradient[column] * swept[column]
            step[row] = move * swept[row]
            gain += step[row] * gradient[row]
            longest = max(longest, abs(step[row]))
        shrink = LONGEST_STEP / max(longest, LONGEST_STEP)
        for row in range(size):
            step[row] *= shrink
            estimates[row] += step[row]
        if gain < max(SETTLED_GAIN, tolerance**3) or longest < tolerance:
            break
        gain *= shrink
    variances = np.zeros(size)
    for row in range(size):
        variances[row] = -information[row, row] if swept[row] else np.inf
        for column in range(size):
            # Columns that add up to another one have no separate meaning.
            if free[column] and not swept[column] and abs(information[row, column]) > ALIASED:
                variances[row] = np.inf
    return variances, swept, squares, information


@kernel
def _derivatives(
    patterns: Patterns,
    columns: np.ndarray,
    kind: int,
    estimates: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
) -> float:
    """Fill in the gradient and the information's upper triangle; return the squared residuals."""
    records, group, outcome, numbers = patterns
    (groups, variables), slopes = columns.shape, len(numbers)
    first = len(estimates) - slopes
    levels, fitted = np.zeros(groups), np.zeros(len(group))
    for index in range(groups):
        for variable in range(variables):
            levels[index] += estimates[columns[index, variable]]
    for slope in range(slopes):
        for pattern in range(len(group)):
            fitted[pattern] += estimates[first + slope] * numbers[slope, pattern]
    # Summed by group first, the sparse part of the information is updated once for each.
    sums, squares = np.zeros((BY_NUMBER + slopes, groups)), 0.0
    scores, weights = np.zeros(len(group)), np.zeros(len(group))
    for pattern in range(len(group)):
        score, weight = _link(kind, outcome[pattern], fitted[pattern] + levels[group[pattern]])
        scores[pattern], weights[pattern] = records[pattern] * score, records[pattern] * weight
        squares += scores[pattern] * score
    for pattern in range(len(group)):
        sums[SCORE, group[pattern]] += scores[pattern]
        sums[WEIGHT, group[pattern]] += weights[pattern]
    gradient.fill(0.0)
    information.fill(0.0)
    for slope in range(slopes):
        for pattern in range(len(group)):
            sums[BY_NUMBER + slope, group[pattern]] += weights[pattern] * numbers[slope, pattern]
        for other in range(slope, slopes):
            pull, curve = 0.0, 0.0
            for pattern in range(len(group)):
                pull += scores[pattern] * numbers[slope, pattern]
                curve += weights[pattern] * numbers[slope, pattern] * numbers[other, pattern]
            gradient[first + slope], information[first + slope, first + other] = pull, curve
    for index in range(groups):
        weight = sums[WEIGHT, index]
        for variable in range(variables if weight > 0 else 0):
            row = columns[index, variable]
            gradient[row] += sums[SCORE, index]
            for other in range(np.uint64(variable), np.uint64(variables)):
                information[row, columns[index, other]] += weight
            for slope in range(slopes):
                information[row, first + slope] += sums[BY_NUMBER + slope, index]
    return squares


@kernel
def _link(kind: int, outcome: float, fitted: float) -> tuple[float, float]:
    """One record's score and information."""
    if kind == LINEAR:
        return outcome - fitted, 1.0
    margin = max(outcome * fitted, WORST_MARGIN)
    if kind == LOGIT:
        odds = math.exp(-margin)
        chance = 1 / (1 + odds)
        return outcome * odds * chance, odds * chance * chance
    margin = min(margin, -WORST_MARGIN)
    density = math.exp(-margin * margin / 2) / math.sqrt(2 * math.pi)
    hazard = 2 * density / math.erfc(-margin / math.sqrt(2))
    if kind == GLM_PROBIT:
        return outcome * hazard, hazard * 2 * density / math.erfc(margin / math.sqrt(2))
    return outcome * hazard, hazard * (hazard + margin)


@kernel
def _sweep(matrix: np.ndarray, free: np.ndarray, swept: np.ndarray) -> None:
    """Turn the independent free columns of an upper triangle into minus their inverse.

    Any other column is left holding its regression on those.
    """
    size = len(free)
    diagonal, line = np.zeros(size), np.zeros(size)
    for row in range(size):
        diagonal[row] = matrix[row, row]
        for column in range(row):
            matrix[row, column] = matrix[column, row]
    for pivot in range(size):
        value = matrix[pivot, pivot]
        swept[pivot] = free[pivot] and value > SINGULAR * diagonal[pivot] + 1e-100
        if not swept[pivot]:
            continue
        for column in range(size):
            line[column] = matrix[pivot, column] / value
        for row in range(size):
            factor = matrix[row, pivot]
            if factor != 0 and free[row]:
                for column in range(size):
                    matrix[row, column] -= factor * line[column]
        for column in range(size):
            matrix[pivot, column] = matrix[column, pivot] = line[column]
        matrix[pivot, pivot] = -1 / value
