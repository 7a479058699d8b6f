"""Logit, probit and linear fits on counted patterns, quick enough to repeat for every sample.

A *pattern* is one combination of predictors and outcome. Patterns that differ only in their
numbers and outcome form a *group*, and lie together. Every category has a column, and the numeric
predictors take the last ones; columns that are not `free`, such as references, stay at zero.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

LOGIT, PROBIT, LINEAR = range(3)

LONGEST_STEP = 4.0
SETTLED_STEP = 1e-3
SETTLED_GAIN = 1e-9
"""Under separation the steps never shrink, but the gain in log likelihood does."""
SINGULAR = 1e-10

kernel = njit(cache=True, nogil=True, error_model="numpy")


class Patterns(NamedTuple):
    """Each pattern's group, outcome and numbers, and each group's columns, in rising order."""

    group: np.ndarray
    outcome: np.ndarray
    numbers: np.ndarray
    columns: np.ndarray


@kernel
def drop_separated(
    patterns: Patterns, present: np.ndarray, free: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """The patterns left once every category with only one outcome has gone, in turn.

    Their coefficients are infinite, and the others converge to the fit without them.
    `seen` is filled with which outcomes each column has at first.
    """
    group, outcome, _, columns = patterns
    outcomes = np.zeros(len(columns), np.uint8)
    for pattern in present:
        outcomes[group[pattern]] |= 2 if outcome[pattern] > 0 else 1
    found, dropped = seen, True
    while dropped:
        for index in range(len(columns)):
            if outcomes[index]:
                for variable in range(columns.shape[1]):
                    found[columns[index, variable]] |= outcomes[index]
        dropped = False
        for column in range(len(free)):
            if free[column] and 0 < found[column] < 3:
                dropped = True
                variable = _variable_of(columns, column)
                for index in range(len(columns)):
                    if columns[index, variable] == column:
                        outcomes[index] = 0
        found = np.zeros(len(free), np.uint8)
    kept, size = np.empty(len(present), np.intp), 0
    for pattern in present:
        kept[size] = pattern
        size += outcomes[group[pattern]] > 0
    return kept[:size]


@kernel
def _variable_of(columns: np.ndarray, column: int) -> int:
    for index in range(len(columns)):
        for variable in range(columns.shape[1]):
            if columns[index, variable] == column:
                return variable
    return 0


@kernel
def newton(
    patterns: Patterns,
    present: np.ndarray,
    counts: np.ndarray,
    kind: int,
    free: np.ndarray,
    estimates: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Move `estimates` to the maximum of the likelihood, in at most so many steps.

    Returns their unscaled variances (infinite where the data do not identify one), which columns
    are independent of those before them, and minus the log likelihood.
    """
    size = len(free)
    information, gradient, step = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    swept, best = np.zeros(size, np.bool_), np.inf
    for _ in range(steps):
        loss = _derivatives(patterns, present, counts, kind, estimates, gradient, information)
        if loss > best + 1e-9 * (1 + best):
            for row in range(size):
                step[row] /= 2
                estimates[row] -= step[row]
            continue
        best = loss
        _sweep(information, free, swept)
        gain, longest = 0.0, 0.0
        for row in range(size):
            step[row] = 0.0
            for column in range(size):
                if swept[row] and swept[column]:
                    step[row] -= information[row, column] * gradient[column]
            gain += step[row] * gradient[row]
            longest = max(longest, abs(step[row]))
        for row in range(size):
            step[row] *= LONGEST_STEP / max(longest, LONGEST_STEP)
            estimates[row] += step[row]
        if gain < SETTLED_GAIN or (longest < SETTLED_STEP and kind != LINEAR):
            break
    variances = np.zeros(size)
    for row in range(size):
        variances[row] = -information[row, row] if swept[row] else np.inf
        for column in range(size):
            # A column that the others add up to takes their meaning with it.
            if free[column] and not swept[column] and abs(information[row, column]) > 1e-6:
                variances[row] = np.inf
    return variances, swept, best


@kernel
def _derivatives(
    patterns: Patterns,
    present: np.ndarray,
    counts: np.ndarray,
    kind: int,
    estimates: np.ndarray,
    gradient: np.ndarray,
    information: np.ndarray,
) -> float:
    """Fill in the gradient and the information's upper triangle, and return the loss."""
    group, outcome, numbers, columns = patterns
    variables, slopes = columns.shape[1], numbers.shape[1]
    first = len(estimates) - slopes
    gradient.fill(0.0)
    information.fill(0.0)
    moments = np.zeros(slopes)
    total, position = 0.0, 0
    while position < len(present):
        index = group[present[position]]
        level, scores, weights = 0.0, 0.0, 0.0
        for variable in range(variables):
            level += estimates[columns[index, variable]]
        while position < len(present) and group[present[position]] == index:
            pattern = present[position]
            position += 1
            fitted = level
            for slope in range(slopes):
                fitted += estimates[first + slope] * numbers[pattern, slope]
            loss, score, weight = _link(kind, outcome[pattern], fitted)
            total += counts[pattern] * loss
            score, weight = counts[pattern] * score, counts[pattern] * weight
            scores, weights = scores + score, weights + weight
            for slope in range(slopes):
                moment = weight * numbers[pattern, slope]
                gradient[first + slope] += score * numbers[pattern, slope]
                moments[slope] += moment
                for other in range(slope, slopes):
                    information[first + slope, first + other] += moment * numbers[pattern, other]
        for variable in range(variables):
            row = columns[index, variable]
            gradient[row] += scores
            for other in range(variable, variables):
                information[row, columns[index, other]] += weights
            for slope in range(slopes):
                information[row, first + slope] += moments[slope]
        moments.fill(0.0)
    return total


@kernel
def _link(kind: int, outcome: float, fitted: float) -> tuple[float, float, float]:
    """One record's loss, score and weight. A binary outcome is coded -1 or 1."""
    if kind == LINEAR:
        return (outcome - fitted) ** 2 / 2, outcome - fitted, 1.0
    margin = outcome * fitted
    if kind == LOGIT:
        odds = math.exp(-max(margin, -700.0))
        chance = 1 / (1 + odds)
        return -math.log(chance), outcome * odds * chance, odds * chance * chance
    margin = max(margin, -35.0)
    chance = math.erfc(-margin / math.sqrt(2)) / 2
    hazard = math.exp(-margin * margin / 2) / math.sqrt(2 * math.pi) / chance
    return -math.log(chance), outcome * hazard, hazard * (hazard + margin)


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
