"""Correct a tree's rates for what it missed: weak predictors, small groups and interactions.

A variable's range is halved again and again. Each halving is a logistic model: the odds of the
upper half are those of the record's leaf, times a factor for each group that the record is in.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from replication.synthesis.columns import Column, quantile_bands
from replication.synthesis.compiling import kernel
from replication.synthesis.interactions import strongest_pairs
from replication.synthesis.kernels import Patterns, Tree
from replication.synthesis.trees import leaf_of

PRIOR = 10
"""Imaginary misses in each half of a group, which hold its factor towards 1.

A predictor on its own has this many times its number of groups: the more, the more is noise.
"""
SIGNIFICANT = 2.0
"""A group that is out by more standard errors than this gets no imaginary misses."""
FEW_VALUES, MOST_BANDS, PAIRED_BANDS, PAIRED_GROUPS = 10, 16, 4, 32
SLACK = 0.05
"""Added to both sides of a ratio, so that no factor is zero or infinite."""
LANES = 4
"""A group has this many running sums for each half, so that neighbouring records need not queue."""
TERM_FIELDS = ONE, OTHER, STRIDE, START, END, PULL = range(6)
"""A term crosses two groupings, or one with itself. It owns factors[START:END]."""


class Groupings(NamedTuple):
    """Ways to group the levels of the steps, in order of step. Group 0 is the largest."""

    steps: np.ndarray
    groups: list[np.ndarray]
    sizes: np.ndarray
    alone: np.ndarray
    paired: np.ndarray

    def of(self, codes: np.ndarray) -> np.ndarray:
        """The records' groups, in each grouping of the steps that `codes` has."""
        sizes = self.sizes[self.steps < len(codes)]
        grouped = np.empty((len(sizes), codes.shape[1]), np.min_scalar_type(sizes.max(initial=0)))
        for row, step, groups in zip(grouped, self.steps, self.groups, strict=False):
            groups.astype(row.dtype).take(codes[step], out=row, mode="clip")
        return grouped


class Halving(NamedTuple):
    """The model of whether a level is at least `cut`."""

    cut: int
    odds: np.ndarray
    """For each leaf."""
    terms: np.ndarray
    factors: np.ndarray


Halvings = dict[tuple[int, int], Halving]
"""By the range of levels that each one divides."""


class Work(NamedTuple):
    """The patterns that one halving is fitted to, and working memory."""

    weight: np.ndarray
    against: np.ndarray
    """The model's odds against the half that each pattern is in."""
    misses: np.ndarray
    """The records that it expects in the other half."""
    lanes: np.ndarray
    cells: np.ndarray
    """Each pattern's place in `sums` and `moves`: by group, half and lane."""
    sums: np.ndarray
    moves: np.ndarray


def groupings_of(codes: np.ndarray, columns: Sequence[Column]) -> Groupings:
    """Numbers go in bands. In pairs the bands are wider, and the smallest categories are pooled."""
    found = []
    for step, column in enumerate(columns):
        counts = np.bincount(codes[step], minlength=len(column.values))
        fine = _ranked(_bands(counts, column), counts)
        coarse = _ranked(_bands(counts, column, PAIRED_BANDS), counts).clip(max=PAIRED_GROUPS - 1)
        same = np.array_equal(fine, coarse)
        found.append((step, fine, True, same))
        if not same:
            found.append((step, coarse, False, True))
    steps, groups, alone, paired = zip(*found, strict=True)
    sizes = np.array([each.max() for each in groups], int) + 1
    return Groupings(np.array(steps), list(groups), sizes, np.array(alone), np.array(paired))


def fit(data: Patterns, tree: Tree, groupings: Groupings, column: Column) -> Halvings:
    """Each halving of one step. A cut leaves about as many records on either side."""
    predictors = np.ascontiguousarray(data.predictors.T)
    grouped, leaf = groupings.of(predictors), leaf_of(tree, predictors)
    del predictors
    counts = np.bincount(data.target, data.weight, len(column.values))
    edges = np.flatnonzero(np.diff(_bands(counts, column), prepend=-1))
    below, weight = np.append(0, counts.cumsum()), data.weight.astype(np.float32)
    places = np.searchsorted(data.target, np.arange(len(below), dtype=np.uint16))
    halvings, waiting, leaves = {}, [(0, len(counts))], leaf.max() + 1
    for low, high in waiting:
        cuts = edges[(low < edges) & (edges < high)]
        if not len(cuts):
            continue
        cut = cuts[abs(2 * below[cuts] - below[low] - below[high]).argmin()]
        waiting += [(low, cut), (cut, high)]
        start, middle, end = places[[low, cut, high]]
        lower = np.bincount(leaf[start:middle], weight[start:middle], leaves)
        upper = np.bincount(leaf[middle:end], weight[middle:end], leaves)
        with np.errstate(divide="ignore", invalid="ignore"):
            odds = (upper / lower).astype(np.float32)
        # A leaf with all its records in one half keeps them there, whatever the factors.
        rows = start + np.flatnonzero((lower * upper > 0).take(leaf[start:end]))
        mixed = leaf.take(rows), weight.take(rows), rows >= middle
        halvings[low, high] = Halving(cut, *_rake(_columns(grouped, rows), *mixed, odds, groupings))
    return halvings


def chances(
    halving: Halving, grouped: np.ndarray, leaf: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The chance of the lower half, for each of `rows`."""
    odds = halving.odds.take(leaf.take(rows))
    mixed = np.flatnonzero((odds > 0) & (odds < np.inf))
    raked = odds.take(mixed)
    _multiply(halving.terms, halving.factors, _columns(grouped, rows.take(mixed)), raked)
    odds[mixed] = raked
    return 1 / (1 + odds)


def _bands(counts: np.ndarray, column: Column, bands: int = 0) -> np.ndarray:
    if not column.numeric or len(counts) <= FEW_VALUES:
        return np.arange(len(counts))
    usual = np.clip(round(counts.sum() ** (1 / 3) / 2), PAIRED_BANDS, MOST_BANDS)
    return quantile_bands(counts, bands or usual)


def _ranked(bands: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(-np.bincount(bands, counts), kind="stable")
    return np.argsort(order).astype(np.uint16)[bands]


def _rake(
    grouped: np.ndarray,
    leaf: np.ndarray,
    weight: np.ndarray,
    upper: np.ndarray,
    odds: np.ndarray,
    groupings: Groupings,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Adjust each predictor, then the leaves, then each pair. Gives odds, terms and factors."""
    against = np.append(odds, 1 / odds.clip(1e-30)).take(leaf + upper * len(odds))
    misses, sizes = weight * against / (1 + against), groupings.sizes
    alone = np.flatnonzero(groupings.alone[: len(grouped)])
    paired = np.flatnonzero(groupings.paired[: len(grouped)])
    pairs = strongest_pairs(grouped, paired, sizes, upper, misses)
    one, other = np.hstack([np.array([alone, alone]), pairs])
    stride = sizes[other] * (one != other)
    cells = stride * (sizes[one] - 1) + sizes[other]
    pull = PRIOR * np.where(one == other, cells, 1)
    terms = np.column_stack([one, other, stride, cells.cumsum() - cells, cells.cumsum(), pull])
    terms, factors = terms.astype(np.uint32), np.ones(cells.sum(), np.float32)
    lanes = (np.arange(len(leaf), dtype=np.uint8) & (LANES - 1)) + upper * np.uint8(LANES)
    sums = np.zeros(2 * LANES * cells.max(initial=len(odds)))
    moves, refit = np.empty(len(sums), np.float32), np.ones_like(odds)
    work = Work(weight, against, misses, lanes, np.empty_like(leaf), sums, moves)
    _sweep(terms[: len(alone)], factors, grouped, work)
    np.add(leaf * (2 * LANES), lanes, out=work.cells)
    _adjust(refit, 0.0, work)
    _sweep(terms[len(alone) :], factors, grouped, work)
    return odds * refit, terms, factors


def _columns(grouped: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Three times as quick as `take`."""
    gathered = np.empty((len(grouped), len(rows)), grouped.dtype)
    _gather(grouped, rows, gathered)
    return gathered


@kernel
def _gather(grouped: np.ndarray, rows: np.ndarray, gathered: np.ndarray) -> None:
    for number in range(len(grouped)):
        for place, row in enumerate(rows):
            gathered[number, unsigned(place)] = grouped[number, unsigned(row)]


@kernel
def _sweep(terms: np.ndarray, factors: np.ndarray, grouped: np.ndarray, work: Work) -> None:
    cells, lanes = work.cells, work.lanes
    for term in terms:
        one, other, stride = grouped[term[ONE]], grouped[term[OTHER]], term[STRIDE]
        for row in range(len(cells)):
            cells[row] = (one[row] * stride + other[row]) * unsigned(2 * LANES) + lanes[row]
        _adjust(factors[term[START] : term[END]], float(term[PULL]), work)


@kernel
def _adjust(factors: np.ndarray, prior: float, work: Work) -> None:
    """Where the model is right, a group's misses in each half are equal. Their ratio mends it."""
    weight, against, misses, _, cells, sums, moves = work
    for row in range(len(cells)):
        misses[row] = weight[row] * against[row] / (np.float32(1) + against[row])
    for row in range(len(cells)):
        sums[cells[row]] += misses[row]
    for group in range(len(factors)):
        lower = upper = 0.0
        first = group * 2 * LANES
        for lane in range(first, first + LANES):
            lower += sums[unsigned(lane)]
            upper += sums[unsigned(lane + LANES)]
        significant = (upper - lower) ** 2 > SIGNIFICANT**2 * (upper + lower) / 2
        pull = SLACK if significant else SLACK + prior
        factors[group] = factor = (upper + pull) / (lower + pull)
        for lane in range(first, first + LANES):
            sums[unsigned(lane)] = sums[unsigned(lane + LANES)] = 0
            moves[unsigned(lane)], moves[unsigned(lane + LANES)] = factor, 1 / factor
    for row in range(len(cells)):
        against[row] *= moves[cells[row]]


@kernel
def _multiply(
    terms: np.ndarray, factors: np.ndarray, grouped: np.ndarray, odds: np.ndarray
) -> None:
    for term in terms:
        one, other, stride = grouped[term[ONE]], grouped[term[OTHER]], term[STRIDE]
        table = factors[term[START] :]
        for row in range(len(odds)):
            odds[row] *= table[one[row] * stride + other[row]]
