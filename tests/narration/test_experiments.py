import matplotlib.pyplot as plt
import pytest

from replication.narration import experiments as show


def test_the_printed_appendices_give_the_biases_of_experiment_b():
    rows = show.printed("C", "D").set_index(["population", "fraction"])
    assert rows.marginal_tcap_bias["from_1pct", 0.04] == pytest.approx(0.558 - 0.398)
    assert rows.utility_mae["from_5pct", 0.0025] == 0.0092
    assert (rows.marginal_tcap_bias > 0).sum() == 110


def test_printed_results_never_share_a_panel_with_simulated_ones():
    ours = show.printed("B").assign(marginal_tcap=0.0)
    figure = show.ru_map(show.beside(ours, show.printed("B"), simulated=True))
    highest = {
        a.get_title() or a.get_title("left"): max(max(x.get_ydata()) for x in a.lines)
        for a in figure.axes
    }
    plt.close(figure)
    assert highest == {show.AS_PUBLISHED: 0.995, "Here, on simulated data": 0}
