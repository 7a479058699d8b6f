from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from replication.chapters.experiments import AS_PUBLISHED, Experiment, largest_gap, printed
from replication.chapters.plots import ru_map
from replication.chapters.prose import plain
from replication.scoring.samples import DETAILS


def test_the_printed_appendices_give_the_biases_of_experiment_b():
    rows = printed("CD").set_index(["population", "fraction"])
    assert rows.marginal_tcap_bias["from_1pct", 0.04] == pytest.approx(0.558 - 0.398)
    assert rows.utility_mae["from_5pct", 0.0025] == 0.0092
    assert (rows.marginal_tcap_bias > 0).sum() == 110


def test_printed_results_never_share_a_panel_with_simulated_ones():
    scores = pd.DataFrame({"fraction": [0.1, 0.1, 0.5, 0.5], "records": 10, "utility": 0.5})
    scores = scores.reindex(columns=[*scores, "tcap", "marginal_tcap", *DETAILS], fill_value=0.0)
    chapter = SimpleNamespace(simulated=True, has=lambda layout: layout == "sar1991")
    figure = ru_map(Experiment(chapter, {"original": scores}, appendices="B").panels)
    highest = {
        a.get_title() or a.get_title("left"): max(max(x.get_ydata()) for x in a.lines)
        for a in figure.axes
    }
    plt.close(figure)
    assert highest == {AS_PUBLISHED: 0.995, "Here, on simulated data": 0}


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
    assert gap_of(bias, error).similar is similar


@pytest.mark.parametrize(
    ("bias", "ending"),
    [
        (0.01, "inside the margin of 0.02."),
        (-0.0198, "inside the margin of 0.02, but by less than sampling noise."),
        (0.0202, "outside the margin of 0.02, but by less than sampling noise."),
        (0.03, "outside the margin of 0.02."),
    ],
)
def test_a_close_call_is_reported_on_either_side_of_the_margin(bias, ending):
    assert plain("{{ words.gap(gap) }}", gap=gap_of(bias, 0.001)).endswith(ending)
