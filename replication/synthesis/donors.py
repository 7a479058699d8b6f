"""Draw one variable for synthetic records, from the original ones in their leaves."""

import numpy as np
from numpy import uint64 as unsigned

from replication.synthesis.compiling import kernel
from replication.synthesis.kernels import CHILD, FIRST, SIZE, Tree
from replication.synthesis.raking import Halvings, chances
from replication.synthesis.trees import Leaves


def donate(tree: Tree, leaves: Leaves, index: np.ndarray, seed: int, drawn: np.ndarray) -> None:
    """Fill in `drawn` at `index`, each from a random donor."""
    firsts, sizes = tree.nodes[leaves.nodes, FIRST], tree.nodes[leaves.nodes, SIZE]
    _donate(tree.donors, firsts, sizes, leaves.starts, leaves.ends, index, seed, drawn)


def share_out(
    tree: Tree,
    halvings: Halvings,
    levels: int,
    grouped: np.ndarray,
    leaf: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    rng: np.random.Generator,
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Deal the records of each pattern in `rows` among the levels. Gives rows, counts and levels.

    Where the halvings end in a band of numbers, each record takes a donor's from that band.
    """
    firsts, sizes = tree.nodes[tree.nodes[:, CHILD] == 0][:, [FIRST, SIZE]].T.copy()
    dealt, waiting = [], [(0, levels, rows, counts)]
    while waiting:
        low, high, rows, counts = waiting.pop()
        seed = int(rng.integers(2**62))
        if halving := halvings.get((low, high)):
            lower = np.empty_like(counts)
            _binomial(counts, chances(halving, grouped, leaf, rows), seed, lower)
            for start, end, part in (low, halving.cut, lower), (halving.cut, high, counts - lower):
                if len(kept := np.flatnonzero(part > 0)):
                    waiting.append((start, end, rows.take(kept), part.take(kept)))
        elif high - low == 1:
            dealt.append((rows, counts, np.full(len(rows), low, np.uint16)))
        else:
            rows = rows.repeat(counts)
            drawn = np.empty(len(rows), np.uint16)
            _donate_within(tree.donors, firsts, sizes, leaf.take(rows), low, high, seed, drawn)
            dealt.append((rows, np.ones(len(rows), counts.dtype), drawn))
    return dealt


@kernel
def _donate(
    donors: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    index: np.ndarray,
    seed: int,
    drawn: np.ndarray,
) -> None:
    for leaf in range(len(starts)):
        pool, size = donors[firsts[leaf] :], sizes[leaf]
        for place in range(starts[leaf], ends[leaf]):
            drawn[index[unsigned(place)]] = pool[unsigned(_random(seed, place) * size)]


@kernel
def _donate_within(
    donors: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    leaves: np.ndarray,
    low: int,
    high: int,
    seed: int,
    drawn: np.ndarray,
) -> None:
    for place, leaf in enumerate(leaves):
        pool = donors[firsts[leaf] :][: sizes[leaf]]
        start, end = np.searchsorted(pool, low), np.searchsorted(pool, high)
        drawn[place] = pool[start + int(_random(seed, place) * (end - start))]


@kernel
def _binomial(counts: np.ndarray, shares: np.ndarray, seed: int, drawn: np.ndarray) -> None:
    """Most counts are 1, for which NumPy's takes several times as long."""
    counter = 0
    for place, count in enumerate(counts):
        drawn[place] = 0
        for _ in range(count):
            drawn[place] += _random(seed, counter) < shares[place]
            counter += 1


@kernel
def _random(seed: int, counter: int) -> float:
    """From 0 to below 1: the counter-th output of SplitMix64."""
    bits = unsigned(seed) + unsigned(counter) * unsigned(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return np.int64(bits >> unsigned(11)) * 2.0**-53
