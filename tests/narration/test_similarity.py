import numpy as np
import pandas as pd
import pytest

from replication.narration.similarity import all_similar, largest_gap


def gap_of(bias, error):
    results = pd.DataFrame(
        {"population": "synthetic", "fraction": [0.5], "tcap_bias": bias, "tcap_bias_se": error}
    )
    return largest_gap(results, "tcap", 0.02)


@pytest.mark.parametrize(
    ("bias", "error", "similar"),
    [(-0.02, 0.1, True), (-0.03, 0.001, False), (0.03, 0.01, None), (np.nan, np.nan, None)],
)
def test_a_gap_outside_the_margin_counts_only_beyond_noise(bias, error, similar):
    gap = gap_of(bias, error)
    assert gap.similar is all_similar([gap, gap._replace(similar=True)]) is similar


@pytest.mark.parametrize(
    ("bias", "narrow", "ending"),
    [
        (0.01, False, "inside the margin of 0.02."),
        (-0.0198, True, "inside the margin of 0.02, but by less than sampling noise."),
        (0.0202, False, "outside the margin of 0.02, but by less than sampling noise."),
        (0.03, False, "outside the margin of 0.02."),
    ],
)
def test_a_close_call_is_reported_on_either_side_of_the_margin(bias, narrow, ending):
    gap = gap_of(bias, 0.001)
    assert gap.narrow is narrow
    assert gap.sentence.endswith(ending)
