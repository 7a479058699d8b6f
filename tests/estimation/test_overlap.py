import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replication.estimation.overlap import interval_overlap, ratio_of_estimates
from replication.reading.published import published

centres, errors = st.floats(-100, 100), st.floats(0.01, 50)


@pytest.mark.parametrize(("units", "expected"), [(25, 0.75), (500, 0.622)])
def test_figure_3_of_the_2020_paper(units, expected):
    panels = published("taub-figure3").query(f"units == {units}").set_index("panel").value
    roe = ratio_of_estimates(panels["Original"], panels["Perturbed"]).mean()
    assert roe == pytest.approx(expected, abs=5e-4)


def test_zeros_and_absent_estimates():
    assert list(ratio_of_estimates([0, 0, 5, 5], [0, 3, 0, np.nan])) == [1, 0, 0, 0]
    assert list(interval_overlap([0, 0, 0, 1], [0, 0, 0, 1], [0, 2, 0, np.nan], [0, 0, 1, 1])) == [
        1,
        0,
        0,
        0,
    ]


@settings(derandomize=True, deadline=None)
@given(centres, errors, centres, errors)
def test_overlap_is_equation_7_clipped_at_zero(a, a_se, b, b_se):
    (l1, u1), (l2, u2) = [(c - 1.96 * se, c + 1.96 * se) for c, se in [(a, a_se), (b, b_se)]]
    shared = min(u1, u2) - max(l1, l2)
    expected = max(0, (shared / (u1 - l1) + shared / (u2 - l2)) / 2)
    assert interval_overlap(a, a_se, b, b_se) == pytest.approx(expected, abs=1e-9)
    assert interval_overlap(b, b_se, a, a_se) == pytest.approx(expected, abs=1e-9)
