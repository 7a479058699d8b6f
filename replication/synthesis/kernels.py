"""The compiled loops that send records down a tree, while it grows and afterwards.

Growing, the search for a split and `descend` call the same kernels, so they must share a file
(see `compiling`). `trees` allocates their memory.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from replication.synthesis.compiling import kernel

DEEPEST = 30
"""rpart's limit on depth."""
TOLERANCE = 1e-10
"""Gains this close, relative to the node's impurity, are ties: rounding must not choose a split."""
POWER_STEPS = 4
"""The principal component only orders the levels, so a rough one will do."""

# The fields of a node. Its children are CHILD and CHILD + 1; a leaf has CHILD 0. A numeric split
# sends levels up to CUT to the first child, and has SET_END 0. A categorical one lists the levels
# of the first child, which is the smaller, in sets[CUT:SET_END]. A node's original records are
# donors[FIRST:FIRST + SIZE].
NODE_FIELDS = CHILD, PREDICTOR, CUT, SET_END, FIRST, SIZE = range(6)
# The fields of a node that waits on the stack: its rows are index[LOW:HIGH], and CANDIDATES
# predictors still varied in its parent.
STACK_FIELDS = NODE, LOW, HIGH, DEPTH, CANDIDATES = range(5)
# The rows of `Scratch.classes`: the node's records in each class, those to the left of a cut, and
# the principal component before and after a step.
CLASS_ROWS = TOTALS, LEFT, AXIS, TURNED = range(4)


class Levels(NamedTuple):
    """All the steps' levels end to end: step j has `values[starts[j]:starts[j + 1]]`."""

    starts: np.ndarray
    values: np.ndarray
    ordered: np.ndarray


class Patterns(NamedTuple):
    """The distinct training records of one tree, in order of their target."""

    predictors: np.ndarray
    target: np.ndarray
    weight: np.ndarray


class Tree(NamedTuple):
    """A row of NODE_FIELDS for each node, and the two lists that they point into."""

    nodes: np.ndarray
    sets: np.ndarray
    donors: np.ndarray


class Scratch(NamedTuple):
    """Working memory for `grow`. `sums`, `sizes` and `side` are zero between nodes."""

    rows: np.ndarray
    """The patterns, partitioned in place so that each node's lie together."""
    spare: np.ndarray
    sums: np.ndarray
    """Level by class, flattened. Only the `width` classes that the node holds get a column."""
    sizes: np.ndarray
    """The node's records at each level."""
    side: np.ndarray
    """A mark for each level of one predictor."""
    present: np.ndarray
    """From each predictor's start, the levels that the node holds."""
    scores: np.ndarray
    """What those levels are sorted by."""
    counts: np.ndarray
    """How many levels each predictor has in `present`."""
    bounds: np.ndarray
    """The greatest purity that each predictor could reach."""
    varying: np.ndarray
    """For each depth, the predictors that are not yet constant."""
    classes: np.ndarray
    risk: np.ndarray
    """Each node's errors, or sum of squares. Pruning lowers it to the cost of its subtree."""


@kernel
def grow(
    data: Patterns,
    levels: Levels,
    numeric: bool,
    min_leaf: int,
    cp: float,
    tree: Tree,
    work: Scratch,
    stack: np.ndarray,
) -> tuple[int, int]:
    """Grow depth first, then prune, unless cp is negative. Gives the nodes and set entries used."""
    nodes, index, step = tree.nodes, work.rows, data.predictors.shape[1]
    values = levels.values[levels.starts[step] :]
    used, listed, filled, price = 1, 0, 0, 0.0
    stack[0, NODE], stack[0, LOW], stack[0, HIGH] = 0, 0, len(index)
    stack[0, DEPTH], stack[0, CANDIDATES] = 0, step
    top = 1
    while top:
        top -= 1
        node, low, high = stack[top, NODE], stack[top, LOW], stack[top, HIGH]
        depth, candidates = stack[top, DEPTH], stack[top, CANDIDATES]
        rows = index[low:high]
        size, width, risk, mean = _describe(data, rows, values, numeric, work.classes[TOTALS])
        nodes[node, CHILD], nodes[node, FIRST], nodes[node, SIZE] = 0, filled, size
        work.risk[node] = risk
        if node == 0:
            price = cp * risk
        best = -1
        # rpart splits no node under three leaves' worth, or with too little risk to pay the price.
        if size >= 3 * min_leaf and depth < DEEPEST and risk > max(price, 0.0):
            active, varying = work.varying[depth, :candidates], work.varying[depth + 1]
            _tally(data, rows, active, levels.starts, values, numeric, mean, width, work)
            candidates = _survey(data, rows, active, varying, levels.starts, numeric, width, work)
            least = TOLERANCE * (risk if numeric else size)
            best, cut = _choose(varying[:candidates], levels, size, width, min_leaf, least, work)
            if best >= 0:
                listed = _record(tree, node, listed, best, cut, size, levels, work)
            _clear(active, levels.starts, width, work)
        if best < 0:
            for row in rows:
                for _ in range(data.weight[row]):
                    tree.donors[unsigned(filled)] = data.target[row]
                    filled += 1
            continue
        middle = low + _divide(tree, node, data.predictors[:, best], rows, work.spare, work.side)
        nodes[node, CHILD] = used
        for child, start, end in ((used + 1, middle, high), (used, low, middle)):
            stack[top, NODE], stack[top, LOW], stack[top, HIGH] = child, start, end
            stack[top, DEPTH], stack[top, CANDIDATES] = depth + 1, candidates
            top += 1
        used += 2
    if cp >= 0:
        _prune(nodes, used, work.risk, price)
    return used, listed


@kernel
def _prune(nodes: np.ndarray, used: int, risk: np.ndarray, price: float) -> None:
    """Children come after their parents, so one backward pass is cost-complexity pruning."""
    for node in range(used - 1, -1, -1):
        child = nodes[node, CHILD]
        if child:
            cost = risk[child] + risk[child + 1] + price
            if cost < risk[node]:
                risk[node] = cost
            else:
                nodes[node, CHILD] = 0


@kernel
def _describe(
    data: Patterns, rows: np.ndarray, values: np.ndarray, numeric: bool, totals: np.ndarray
) -> tuple[int, int, float, float]:
    """A node's records, its classes, its risk (errors, or sum of squares) and its mean."""
    size = 0
    if numeric:
        origin, total, squares = values[data.target[rows[0]]], 0.0, 0.0
        for row in rows:
            value, weight = values[data.target[row]] - origin, data.weight[row]
            size += weight
            total += weight * value
            squares += weight * value * value
        totals[0] = 0.0
        return size, 1, squares - total * total / size, origin + total / size
    # Rows stay in order of their target, so each class is one run of them.
    width, before, most, current = 0, 0, 0, data.target[rows[0]]
    for row in rows:
        if data.target[row] != current:
            totals[width], most = size - before, max(most, size - before)
            width, before, current = width + 1, size, data.target[row]
        size += data.weight[row]
    totals[width], most = size - before, max(most, size - before)
    return size, width + 1, float(size - most), 0.0


@kernel
def _tally(
    data: Patterns,
    rows: np.ndarray,
    active: np.ndarray,
    starts: np.ndarray,
    values: np.ndarray,
    numeric: bool,
    mean: float,
    width: int,
    work: Scratch,
) -> None:
    """For each level of each predictor: the records in each class, or the sum about the mean."""
    sums, sizes, predictors = work.sums, work.sizes, data.predictors
    column, current = 0, data.target[rows[0]]
    for row in rows:
        weight = float(data.weight[row])
        if numeric:
            value = weight * (values[data.target[row]] - mean)
            for predictor in active:
                level = unsigned(starts[predictor] + predictors[row, predictor])
                sums[level] += value
                sizes[level] += weight
        else:
            column += data.target[row] != current
            current = data.target[row]
            for predictor in active:
                level = starts[predictor] + predictors[row, predictor]
                sums[unsigned(level * width + column)] += weight


@kernel
def _survey(
    data: Patterns,
    rows: np.ndarray,
    active: np.ndarray,
    varying: np.ndarray,
    starts: np.ndarray,
    numeric: bool,
    width: int,
    work: Scratch,
) -> int:
    """List each predictor's levels here, and bound its gain by that of a child for every level."""
    sums, sizes, present, side = work.sums, work.sizes, work.present, work.side
    candidates = 0
    for predictor in active:
        start, end = starts[predictor], starts[predictor + 1]
        listed = end - start
        # In a small node it is quicker to look through the rows than through every level.
        sparse = len(rows) < listed
        if sparse:
            listed = 0
            for row in rows:
                code = data.predictors[row, predictor]
                present[unsigned(start + listed)] = start + code
                listed += 1 - side[code]
                side[code] = 1
        count, bound = 0, 0.0
        for place in range(listed):
            level = np.int64(present[unsigned(start + place)]) if sparse else start + place
            side[unsigned(level - start)] = 0
            size, squares = 0.0, 0.0
            for column in range(width):
                cell = sums[unsigned(level * width + column)]
                size += cell
                squares += cell * cell
            if numeric:
                size = sizes[unsigned(level)]
            sizes[unsigned(level)] = size
            bound += squares / max(size, 1.0)
            # Writing always and counting only sometimes spares a branch that is hard to predict.
            present[unsigned(start + count)] = level
            count += size > 0
        work.counts[predictor], work.bounds[predictor] = count, bound
        varying[candidates] = predictor
        candidates += count > 1
    return candidates


@kernel
def _choose(
    candidates: np.ndarray,
    levels: Levels,
    size: int,
    width: int,
    min_leaf: int,
    least: float,
    work: Scratch,
) -> tuple[int, int]:
    """The best predictor, and how many of its listed levels go to one side. -1 if none gains.

    Gini and least squares both maximise *purity*: the squared sums over the size, for each side.
    Predictors are tried in order of their bounds, so most need no sorting or cutting at all.
    """
    totals, left, sums, sizes = work.classes[TOTALS], work.classes[LEFT], work.sums, work.sizes
    purity = 0.0
    for column in range(width):
        purity += totals[column] * totals[column] / size
    best, cut = -1, 0
    purity += least
    for _ in range(len(candidates)):
        predictor = candidates[0]
        for other in candidates:
            if work.bounds[other] > work.bounds[predictor]:
                predictor = other
        # As in rpart, a tie goes to the earlier predictor.
        if work.bounds[predictor] < purity - least:
            break
        work.bounds[predictor] = -1.0
        start = levels.starts[predictor]
        present = work.present[start : start + work.counts[predictor]]
        if len(present) > 2 or levels.ordered[predictor]:
            _arrange(present, levels.ordered[predictor], size, width, work)
        for column in range(width):
            left[column] = 0.0
        taken = 0.0
        for place in range(len(present) - 1):
            level = present[place]
            taken += sizes[level]
            if size - taken < min_leaf:
                break
            ours, theirs = 0.0, 0.0
            for column in range(width):
                cell = left[column] + sums[unsigned(level * width + column)]
                left[column] = cell
                ours += cell * cell
                theirs += (totals[column] - cell) ** 2
            split = ours / taken + theirs / (size - taken)
            if taken >= min_leaf and split > purity + (-least if predictor < best else least):
                purity, best, cut = split, int(predictor), place + 1
    return best, cut


@kernel
def _arrange(present: np.ndarray, ordered: bool, size: int, width: int, work: Scratch) -> None:
    """Sort levels by value, by mean, or by the first principal component of their class shares."""
    sums, sizes, scores = work.sums, work.sizes, work.scores
    totals, axis, turned = work.classes[TOTALS], work.classes[AXIS], work.classes[TURNED]
    if ordered:
        for place in range(len(present)):
            scores[place] = present[place]
    elif width <= 2:
        for place in range(len(present)):
            scores[place] = sums[unsigned(present[place] * width)] / sizes[present[place]]
    else:
        # Power iteration, from the level that departs most from the node.
        farthest, distance = present[0], -1.0
        for level in present:
            squares, share = 0.0, sizes[level] / size
            for column in range(width):
                squares += (sums[unsigned(level * width + column)] - share * totals[column]) ** 2
            if squares > distance * sizes[level]:
                farthest, distance = level, squares / sizes[level]
        for column in range(width):
            turned[column] = (
                sums[farthest * width + column] - sizes[farthest] / size * totals[column]
            )
        for _ in range(POWER_STEPS):
            centre = 0.0
            for column in range(width):
                axis[column], turned[column] = turned[column], 0.0
                centre += axis[column] * totals[column]
            centre /= size
            for place in range(len(present)):
                first, score = present[place] * width, 0.0
                for column in range(width):
                    score += axis[column] * sums[unsigned(first + column)]
                score = score / sizes[present[place]] - centre
                scores[place] = score
                for column in range(width):
                    turned[column] += score * sums[unsigned(first + column)]
    _sort(present, scores)


@kernel
def _sort(present: np.ndarray, scores: np.ndarray) -> None:
    """Shell sort, since NumPy's would allocate memory."""
    gap = 1
    while gap < len(present) // 9:
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, len(present)):
            level, score, place = present[end], scores[end], end
            while place >= gap and scores[unsigned(place - gap)] > score:
                scores[unsigned(place)] = scores[unsigned(place - gap)]
                present[unsigned(place)] = present[unsigned(place - gap)]
                place -= gap
            present[unsigned(place)], scores[unsigned(place)] = level, score
        gap //= 3


@kernel
def _record(
    tree: Tree,
    node: int,
    listed: int,
    predictor: int,
    cut: int,
    size: int,
    levels: Levels,
    work: Scratch,
) -> int:
    """Write a split into its node."""
    start, fields = levels.starts[predictor], tree.nodes[node]
    present = work.present[start : start + work.counts[predictor]]
    fields[PREDICTOR] = predictor
    if levels.ordered[predictor]:
        # A value that the node did not see goes by the midpoint, as in rpart.
        last, above = np.int64(present[cut - 1]), np.int64(present[cut])
        midpoint = (levels.values[last] + levels.values[above]) / 2
        while last + 1 < above and levels.values[last + 1] < midpoint:
            last += 1
        fields[CUT], fields[SET_END] = last - start, 0
        return listed
    taken = 0.0
    for level in present[:cut]:
        taken += work.sizes[level]
    fields[CUT] = listed
    for level in present[:cut] if 2 * taken <= size else present[cut:]:
        tree.sets[listed] = level - start
        listed += 1
    fields[SET_END] = listed
    return listed


@kernel
def _clear(active: np.ndarray, starts: np.ndarray, width: int, work: Scratch) -> None:
    """Zero only the levels that this node used, which in a small node are few."""
    for predictor in active:
        for level in work.present[starts[predictor] : starts[predictor] + work.counts[predictor]]:
            work.sizes[level] = 0.0
            for column in range(width):
                work.sums[unsigned(level * width + column)] = 0.0


@kernel
def _divide(
    tree: Tree, node: int, codes: np.ndarray, rows: np.ndarray, spare: np.ndarray, side: np.ndarray
) -> int:
    """Move the first child's rows to the front, in order and without branching. Gives how many."""
    cut, end = tree.nodes[node, CUT], tree.nodes[node, SET_END]
    chosen = tree.sets[cut:end]
    for level in chosen:
        side[level] = 1
    front = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[unsigned(front)] = spare[unsigned(place - front)] = row
        front += side[codes[row]] if end else codes[row] <= cut
    for place in range(len(rows) - front):
        rows[unsigned(front + place)] = spare[place]
    for level in chosen:
        side[level] = 0
    return front


@kernel
def descend(
    tree: Tree,
    codes: np.ndarray,
    index: np.ndarray,
    spare: np.ndarray,
    side: np.ndarray,
    leaves: np.ndarray,
    stack: np.ndarray,
) -> int:
    """Group `index` by leaf. Each leaf reached gets a row of `leaves`: node, start and end."""
    stack[0, NODE], stack[0, LOW], stack[0, HIGH] = 0, 0, len(index)
    top, reached = 1, 0
    while top:
        top -= 1
        node, low, high = stack[top, NODE], stack[top, LOW], stack[top, HIGH]
        first = np.int64(tree.nodes[node, CHILD])
        if first == 0:
            leaves[reached, NODE], leaves[reached, LOW], leaves[reached, HIGH] = node, low, high
            reached += 1
            continue
        predictor = codes[tree.nodes[node, PREDICTOR]]
        middle = low + _divide(tree, node, predictor, index[low:high], spare, side)
        for child, start, end in ((first + 1, middle, high), (first, low, middle)):
            stack[top, NODE], stack[top, LOW], stack[top, HIGH] = child, start, end
            top += end > start
    return reached
