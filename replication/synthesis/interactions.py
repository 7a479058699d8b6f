"""Find the pairs of predictors whose interaction a tree has missed."""

from functools import cache

import numpy as np
from numpy import uint64 as unsigned

from replication.synthesis.compiling import kernel

MOST_PAIRS = 24
CHANCE = 2.0
"""A test adds to its pair's score only the part of its chi-squared beyond this."""
PRICE = 0.26
"""What a test adds on average, where there is no interaction."""

_triangle = cache(lambda size: np.array(np.tril_indices(size), np.uint32))


def strongest_pairs(
    grouped: np.ndarray,
    paired: np.ndarray,
    sizes: np.ndarray,
    upper: np.ndarray,
    misses: np.ndarray,
) -> np.ndarray:
    """A column for each chosen pair of the groupings in `paired`, the strongest last."""
    starts = np.append(0, sizes[paired].cumsum()).astype(np.uint32)
    tables, held = np.zeros((2, starts[-1] + 1, starts[-1] + 1)), np.empty_like(starts)
    _tally(grouped, paired, starts, upper, misses, held, _triangle(len(paired)), tables)
    scores = np.zeros((len(paired), len(paired)))
    _score(tables, starts, scores)
    pairs = np.argwhere(scores > 0).T
    return paired[pairs[:, np.argsort(scores[scores > 0], kind="stable")[-MOST_PAIRS:]]]


@kernel
def _tally(
    grouped: np.ndarray,
    paired: np.ndarray,
    starts: np.ndarray,
    upper: np.ndarray,
    misses: np.ndarray,
    held: np.ndarray,
    triangle: np.ndarray,
    tables: np.ndarray,
) -> None:
    """For each half, the misses of every group by every other, and their total at [0, 0].

    Each grouping's largest group is left out, which spares most of the work.
    """
    ones, others = triangle[0], triangle[1]
    for row in range(len(misses)):
        count, miss, table = 0, misses[row], tables[unsigned(upper[row])]
        for place in range(len(paired)):
            group = grouped[unsigned(paired[place]), row]
            held[unsigned(count)] = starts[place] + group
            count += group > 0
        table[0, 0] += miss
        for pair in range(count * (count + 1) // 2):
            table[held[ones[pair]], held[others[pair]]] += miss


@kernel
def _score(tables: np.ndarray, starts: np.ndarray, scores: np.ndarray) -> None:
    """Sum a pair's tests, and divide by the root of their number, to be fair to small tables."""
    for first in range(len(scores)):
        for second in range(first):
            tests = 0
            for one in range(starts[first] + 1, starts[first + 1]):
                for other in range(starts[second] + 1, starts[second + 1]):
                    if tables[0, one, other] + tables[1, one, other] >= 1:
                        excess = max(_test(tables, one, other) - CHANCE, 0.0)
                        scores[first, second] += excess - PRICE
                        tests += 1
            scores[first, second] /= max(tests, 1) ** 0.5


@kernel
def _test(tables: np.ndarray, one: int, other: int) -> float:
    """The chi-squared of a difference in differences: each of two groups against the rest."""
    lower, upper = _corners(tables[0], one, other), _corners(tables[1], one, other)
    contrast = variance = 0.0
    for corner, sign in enumerate((1, -1, -1, 1)):
        spread = 2 / (upper[corner] + lower[corner] + 1)
        contrast += sign * spread * (upper[corner] - lower[corner])
        variance += spread
    return contrast**2 / variance


@kernel
def _corners(table: np.ndarray, one: int, other: int) -> tuple[float, float, float, float]:
    both, first, second = table[one, other], table[one, one], table[other, other]
    return both, first - both, second - both, table[0, 0] - first - second + both
