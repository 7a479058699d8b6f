"""Single trees, against rpart and against a search of every split."""

from itertools import combinations

import numpy as np
import pytest

from replication.synthesis import trees
from replication.synthesis.columns import to_codes
from replication.synthesis.kernels import CHILD, FIRST, SIZE
from replication.synthesis.patterns import arrange, patterns_of


def grown(people, study, order, cp, min_leaf=5):
    """The last variable's tree, and its original values in each leaf."""
    codes, columns = to_codes(people, study, order)
    levels, last = trees.levels_of(columns), columns[-1]
    data = patterns_of(arrange(codes, levels), len(columns) - 1, last.gated, None)
    tree = trees.fit(data, levels, last, min_leaf, cp)
    index = np.arange(len(people), dtype=np.uint32)
    leaves = zip(*trees.descend(tree, codes, index), strict=True)
    return tree, {node: codes[-1, index[low:high]] for node, low, high in leaves}, last


@pytest.mark.parametrize("row", range(12))
def test_leaves_and_risk_match_rpart(census, oracle, row):
    expected = oracle("rpart-acs").iloc[row]
    order = [*expected.predictors.split(), expected.target]
    _, leaves, target = grown(*census("acs"), order, expected.cp)
    risk = sum(
        target.values[leaf].var() * len(leaf)
        if target.numeric
        else len(leaf) - np.bincount(leaf).max()
        for leaf in leaves.values()
    )
    exact = expected.cp == 0.01
    assert len(leaves) == pytest.approx(expected.leaves, rel=0 if exact else 0.15)
    assert risk == pytest.approx(expected.leaf_risk, rel=1e-9 if exact else 0.01)


@pytest.mark.parametrize("seed", range(20))
def test_a_leaf_holds_exactly_the_records_that_reach_it(made_up, seed):
    rng = np.random.default_rng(seed)
    size, min_leaf = rng.integers(30, 400), int(rng.integers(1, 9))
    columns = {name: rng.integers(rng.integers(1, 14), size=size) for name in "abcd"}
    people, study = made_up(columns, numeric=tuple(n for n in "abcd" if rng.random() < 0.4))
    tree, leaves, _ = grown(people, study, "abcd", [None, 1e-8, 0.01][seed % 3], min_leaf)
    for node, values in leaves.items():
        donors = tree.donors[tree.nodes[node, FIRST] :][: tree.nodes[node, SIZE]]
        assert len(donors) >= min_leaf
        assert sorted(donors) == sorted(values)


@pytest.mark.parametrize("numeric", [(), ("y",)])
@pytest.mark.parametrize("seed", range(5))
def test_the_first_split_is_the_best_of_all_sets_of_levels(made_up, seed, numeric):
    rng = np.random.default_rng(seed)
    columns = {"a": rng.integers(6, size=300), "b": rng.integers(5, size=300)}
    y = rng.integers(9 if numeric else 2, size=300)
    tree, _, _ = grown(*made_up(columns | {"y": y}, numeric=numeric), "aby", None)
    first = tree.nodes[tree.nodes[0, CHILD], SIZE]
    sides = [
        np.isin(x, chosen)
        for x in columns.values()
        for count in range(1, x.max() + 1)
        for chosen in combinations(range(x.max() + 1), count)
    ]
    best = min(sum(y[part].var() * part.sum() for part in (side, ~side)) for side in sides)
    ours = sum(part.var() * len(part) for part in np.split(tree.donors, [first]))
    assert ours == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_areas_split_as_a_set_however_they_are_numbered(made_up, seed):
    area = np.repeat(np.arange(8), 3)
    renumbered = np.random.default_rng(seed).permutation(8)[area]
    people, study = made_up({"area": renumbered, "y": area % 2})
    _, leaves, _ = grown(people, study, study.variables, 1e-8)
    assert sorted(leaf.tolist() for leaf in leaves.values()) == [[0] * 12, [1] * 12]


def test_an_unseen_level_goes_to_the_larger_child_and_a_number_by_the_midpoint(made_up):
    # The values 4 and 6 occur only where g is 1, so g = 0's split has not seen them.
    x = [0] * 10 + [10] * 20 + [4, 6] * 30
    columns = {"g": [0] * 30 + [1] * 60, "x": x, "y": [0] * 10 + [1] * 20 + [2] * 60}
    for numeric, expected in [((), [1, 1]), (("x",), [0, 1])]:
        tree, leaves, _ = grown(*made_up(columns, numeric=numeric), "gxy", 1e-8)
        index = np.arange(2, dtype=np.uint32)
        codes = np.array([[0, 0], [1, 2]], np.uint16)
        reached = zip(*trees.descend(tree, codes, index), strict=True)
        found = {row: leaves[node][0] for node, low, high in reached for row in index[low:high]}
        assert [found[0], found[1]] == expected
