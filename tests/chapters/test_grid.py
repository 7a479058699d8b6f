import matplotlib.pyplot as plt
import pandas as pd
import pytest

from replication import SEVERITY, severity_tally
from replication.chapters.plots import fate_bars, severity_grid
from replication.reading.published import published


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def ratings():
    rows = [
        ("Old", "cart-2020", "single", "Severe", "No effect"),
        ("Old", "cart-2020", "single", "No effect", "No effect"),
        ("Old", "cart-2020", "multiple", "No effect", "Severe"),
        ("Old", "pram", "single", "Not rated", None),
        ("New", "cart-2020", "single", "Severe", None),
    ]
    return pd.DataFrame(
        rows, columns=["paper_title", "method", "imputation", "severity", "published_severity"]
    ).astype({"severity": SEVERITY, "published_severity": SEVERITY})


def words_under(figure, heading):
    """A column's cells, from top to bottom."""
    texts = figure.axes[0].texts
    headings = [label.get_text() for label in figure.axes[0].get_xticklabels()]
    x = headings.index(heading) + 0.5
    cells = [text for text in texts if text.get_position()[0] == x and text.get_position()[1] > 0]
    return [text.get_text() for text in sorted(cells, key=lambda text: text.get_position()[1])]


def test_each_cell_says_its_average_and_marks_a_severe_exhibit_behind_it(ratings):
    figure = severity_grid(ratings)
    assert words_under(figure, "cart-2020") == ["Moderate*", "No effect", "Severe"]
    assert words_under(figure, "pram") == ["Not rated"]


def test_published_ratings_have_their_own_column_and_a_new_paper_has_none(ratings):
    assert words_under(severity_grid(ratings), "2020 paper,\nreal SAR") == [
        "No effect",
        "Severe",
    ]
    unpublished = severity_grid(ratings.drop(columns="published_severity"))
    assert "Published" not in [text.get_text() for text in unpublished.axes[0].texts]


def test_the_tally_of_the_printed_exhibits_is_the_printed_table_5():
    exhibits = pd.concat([published("taub-table3"), published("taub-table4")])
    rows = exhibits.melt("study", ["severity_si", "severity_mi"], "imputation", "severity")
    tally = severity_tally(rows.assign(method="CART"), "study")
    assert tally.to_numpy().ravel().tolist() == published("taub-table5").papers[:6].tolist()


def test_fates_are_averaged_over_each_methods_own_releases():
    findings = pd.DataFrame(
        [
            ("pram", "single", 1, "holds"),
            ("pram", "single", 1, "too weak"),
            ("cart", "single", 1, "holds"),
            ("cart", "single", 2, "lost"),
            ("cart", "multiple", None, "lost"),
        ],
        columns=["method", "imputation", "release", "fate"],
    )
    bars = fate_bars(findings).axes[0].containers
    assert [list(fate.datavalues) for fate in bars] == [[1, 0.5], [0, 0], [0, 0.5]]
