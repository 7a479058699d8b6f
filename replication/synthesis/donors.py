"""Give each synthetic record the value of an original one in its leaf."""

import numpy as np
from numpy import uint64 as unsigned

from replication.synthesis.compiling import kernel
from replication.synthesis.kernels import FIRST, SIZE, Tree
from replication.synthesis.trees import Leaves

BLUR = 10
"""A balanced draw takes any of this many neighbouring donors. Were it exact, each value that one
person in a leaf holds would be sure to appear."""


def donate(
    tree: Tree, leaves: Leaves, index: np.ndarray, balanced: bool, seed: int, drawn: np.ndarray
) -> None:
    """Fill in `drawn` at `index`: at random or, if `balanced`, systematically and shuffled."""
    firsts, sizes = tree.nodes[leaves.nodes, FIRST], tree.nodes[leaves.nodes, SIZE]
    _donate(tree.donors, firsts, sizes, leaves.starts, leaves.ends, index, balanced, seed, drawn)


@kernel
def _donate(
    donors: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    index: np.ndarray,
    balanced: bool,
    seed: int,
    drawn: np.ndarray,
) -> None:
    # Each use has its own counters: the places, those past the last place, and the negative ones.
    for leaf in range(len(starts)):
        low, high, pool, size = starts[leaf], ends[leaf], donors[firsts[leaf] :], sizes[leaf]
        offset = _random(seed, len(index) + leaf, size)
        for place in range(low, high):
            if balanced:
                # Donors are in order of value. Step evenly through them, shuffling on the way.
                other = index[low + _random(seed, place, place - low + 1)]
                drawn[index[place]] = drawn[other]
                step = ((place - low) * size + offset) // (high - low)
                drawn[other] = pool[(step + _random(seed, -1 - place, BLUR)) % size]
            else:
                drawn[index[unsigned(place)]] = pool[unsigned(_random(seed, place, size))]


@kernel
def _random(seed: int, counter: int, limit: int) -> int:
    """An integer below `limit`: the counter-th output of SplitMix64."""
    bits = unsigned(seed) + unsigned(counter) * unsigned(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return int(np.int64(bits >> unsigned(11)) * 2.0**-53 * limit)
