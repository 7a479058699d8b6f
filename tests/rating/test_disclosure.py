import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.linalg import null_space

from replication.estimation.regression import regression
from replication.estimation.tables import frequencies, percentages
from replication.rating.disclosure import hide, rests_on_hidden
from replication.rating.findings import ColumnGap, Finding, Group, RowGap

tables = arrays(
    int,
    st.tuples(st.integers(2, 6), st.integers(2, 6)),
    elements=st.sampled_from([0, 3, 9, 10, 25, 40, 60, 80, 100, 300, 500, 900]),
    fill=st.nothing(),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(tables)
def test_the_margins_and_the_cells_shown_give_no_hidden_cell_back(counts):
    cells = hide(frequencies(pd.DataFrame(counts), 10**6)).cells
    assert cells[counts < 10].all()
    assert cells.any() == (counts < 10).any()
    for axis in 0, 1:
        partly = cells.any(axis) & ~cells.all(axis)
        assert ((counts * cells).sum(axis)[partly] >= 10).all()
    gone = cells.all(axis=1)
    assert gone.all() or not gone.any() or counts[gone].sum() >= 10
    if cells.any():
        rows, columns = np.nonzero(cells)
        margins = np.vstack([np.eye(6)[rows].T, np.eye(6)[columns].T])
        assert (np.abs(null_space(margins)).sum(axis=1) > 1e-9).all()


def test_a_rare_rows_size_is_not_the_total_less_the_rows_shown():
    counts = pd.DataFrame([[1, 1, 1, 1], [20, 20, 900, 900], [900, 900, 20, 20], [500] * 4])
    assert hide(percentages(counts)).cells.all(axis=1).sum() == 2


def test_a_total_row_is_no_cover_for_a_small_cell():
    counts = pd.DataFrame([[2, 500], [400, 500], [20, 30]], ["a", "b", "part of both"])
    assert hide(percentages(counts, overlapping=["part of both"])).cells[:2].all()


def test_a_small_cell_is_covered_within_its_own_area():
    rows = pd.MultiIndex.from_product([["here", "there"], ["white", "minority"]])
    counts = pd.DataFrame([[400, 900], [2, 50], [30, 40], [20, 20]], rows)
    assert hide(percentages(counts)).cells[0].all()


def test_a_finding_is_hidden_if_it_would_split_the_hidden_cells():
    table = percentages(pd.DataFrame([[2, 50], [20, 50], [300, 500], [400, 500]]))
    hidden = hide(table)

    def rests(higher, lower):
        gap = RowGap(Group("", [0]), Group("", higher), Group("", lower))
        return rests_on_hidden(Finding("", gap), table, hidden)

    assert rests([3], [0])
    assert rests([3], [0, 2])
    assert not rests([3], [2])
    assert not rests([3], [0, 1, 2])


def test_cover_is_not_taken_from_a_finding_if_another_row_will_do():
    table = percentages(pd.DataFrame([[2, 50], [20, 50], [300, 500], [400, 500]]))
    finding = Finding("", RowGap(Group("", [0]), Group("", [1], outside=True), Group("", [1])))
    assert rests_on_hidden(finding, table, hide(table))
    assert not rests_on_hidden(finding, table, hide(table, [finding]))


def test_a_term_with_few_events_is_hidden_with_the_intercept():
    cells = pd.DataFrame({"y": [1, 0] * 3, "b": [0, 0, 1, 1, 0, 0], "c": [0, 0, 0, 0, 1, 1]})
    model = regression(cells.y, cells[["b", "c"]], weights=pd.Series([50, 50, 3, 97, 40, 60]))
    assert hide(model).cells.ravel().tolist() == [True, True, False]


def test_a_finding_in_a_table_of_one_row_does_not_show_the_cover():
    table = percentages(pd.DataFrame([[3, 40, 500, 600]]))

    def rests(higher, lower):
        gap = ColumnGap(Group("", [0]), Group("", higher), Group("", lower))
        return rests_on_hidden(Finding("", gap), table, hide(table))

    assert rests([2], [1])
    assert not rests([2], [0, 1])
