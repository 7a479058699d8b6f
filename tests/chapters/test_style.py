import matplotlib as mpl
from matplotlib.figure import Figure

from replication.chapters.plots import style


def test_a_label_with_two_dollar_signs_is_drawn_as_text_and_not_as_an_equation():
    with mpl.rc_context():
        style.use()
        figure = Figure()
        drawn, literal = (figure.text(0, 0, label) for label in ("$5 to $10", "S5 to S10"))
        widths = [text.get_window_extent().width for text in (drawn, literal)]
    assert abs(widths[0] / widths[1] - 1) < 0.1
