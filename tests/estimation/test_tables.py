import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replication.estimation.tables import frequencies, index_numbers, percentages, regroup, tally


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 7, np.nan])] * 3), max_size=200))
def test_tally_is_value_counts(rows):
    people = pd.DataFrame(rows, columns=["a", "b", "c"], dtype=float).astype({"a": "category"})
    counted = tally(people).astype(float).fillna(-1).set_index(["a", "b", "c"]).n
    assert counted.index.is_unique
    assert counted.to_dict() == people.astype(float).fillna(-1).value_counts().to_dict()


def test_regroup_keeps_the_order_given_and_blanks_the_rest():
    groups = regroup(pd.Series([1, 5, 9, None], dtype="category"), {"z": [5], "a": range(3)})
    assert list(groups.cat.categories) == ["z", "a"]
    assert list(groups.cat.codes) == [1, 0, -1, -1]


def test_percentages_have_wald_variances_on_their_own_base():
    table = percentages(pd.DataFrame({"yes": [10, 0, 1], "no": [30, 0, 3]}), only="yes")
    assert table.values.yes.to_dict() == {0: 25, 2: 25}
    assert list(table.variances.yes) == pytest.approx([25 * 75 / 40, 25 * 75 / 4])
    assert (table.size, table.smallest_group) == (44, 4)


def test_a_release_is_put_on_the_originals_cells_without_changing_its_base():
    original = percentages(pd.DataFrame({"own": [5, 5], "rent": [5, 5]}, ["a", "b"]))
    release = percentages(pd.DataFrame({"tied": [3], "rent": [1]}, ["b"]))
    np.testing.assert_array_equal(release.on_grid_of(original)[0], [[np.nan, np.nan], [0, 25]])
    assert release.problems(original) == {"a": "no records"}


def test_counts_are_rescaled_to_the_size_of_the_original():
    original = frequencies(pd.DataFrame({"n": [20, 3]}), 100)
    values, variances = frequencies(pd.DataFrame({"n": [40]}), 200).on_grid_of(original)
    assert values.ravel().tolist() == [20, 0]
    assert variances[0, 0] == pytest.approx(200 * 0.2 * 0.8 / 4)


def test_an_index_is_100_at_the_overall_share():
    table = index_numbers(pd.DataFrame({False: [70, 290], True: [30, 10]}), of=True)
    assert list(table.values[True]) == pytest.approx([300, 100 / 3])
    assert index_numbers(pd.DataFrame({False: [70]}), of=True).values.isna().all(axis=None)
