"""The chapters that gather others' results, on results whose answers are known."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from replication import SEVERITY, plots, published, recordings, standin
from replication.reading.writing import write


@pytest.fixture(scope="module")
def printed_as_ours(tmp_path_factory):
    """The printed Tables 3 and 4 as if our chapters had made them, and a paper of our own."""
    folder = tmp_path_factory.mktemp("summary")
    write(standin(200), folder / "people.csv")
    tables = [
        published("taub-table3").assign(kind="counts"),
        published("taub-table4").assign(kind="logit"),
    ]
    tenth = pd.DataFrame([{"study": "tenth", "item": "Table 1", "kind": "counts"}])
    tenth[["severity_si", "severity_mi"]] = "Moderate"
    stubs = ["severity", "roe", "cio_raab", "cio_reiter"]
    rows = pd.wide_to_long(pd.concat([*tables, tenth]), stubs, ["study", "item"], "i", "_", "[sm]i")
    rows = rows.reset_index().rename(columns={"study": "paper", "item": "exhibit"})
    ratings = rows.assign(
        paper_title=rows.paper,
        method="cart-2020",
        imputation=rows.i.map({"si": "single", "mi": "multiple"}),
        published_severity=rows.severity.mask(rows.paper == "tenth"),
        releases=1,
        lost_headline=(rows.severity == "Severe").astype(int),
        counted=1,
        size=1000,
        smallest_group=np.nan,
    )
    ratings = ratings.astype({"severity": SEVERITY, "published_severity": SEVERITY})
    singles = ratings[ratings.imputation == "single"].assign(release=1)
    findings = singles.assign(
        finding=1,
        role="headline",
        hidden=False,
        inventable=singles.paper == "tenth",
        invented=False,
        z=5,
        retention=singles.severity.astype(str).map(
            {"No effect": 1, "Moderate": 0.45, "Severe": 0.1}
        ),
        fate=singles.severity.astype(str).map(
            {"No effect": "holds", "Moderate": "changes in emphasis", "Severe": "lost"}
        ),
    )
    return folder, {"ratings": ratings, "releases": singles, "findings": findings}


@pytest.fixture(scope="module")
def summary(run, printed_as_ours):
    folder, reads = printed_as_ours
    return run("summary", folder, reads, data=str(folder / "people.csv"))


def test_the_summary_of_the_printed_exhibits_gives_the_printed_statistics(summary):
    pooled_roe = summary.tables["table6"].iloc[2]
    assert pooled_roe["Here: df"] == pooled_roe["Published: df"]
    assert pooled_roe[["Here: F", "Here: p"]].tolist() == [1.75, 0.197]  # protected: three digits
    assert "1.754" in summary.words
    table7 = summary.tables["table7"][:2]
    assert table7.Here.tolist() == pytest.approx(table7.Published.tolist(), abs=5e-4)
    assert "pooling improves 3 and worsens 1" in summary.verdict


def test_a_tenth_paper_joins_the_summary_with_no_published_rating(summary):
    papers = summary.results["papers"].set_index("paper")
    nine = papers.drop("tenth")
    assert (len(nine), nine.severity.tolist()) == (18, nine.published_severity.tolist())
    assert papers.published_severity["tenth"].isna().all()
    assert summary.tables["table2"].query("Paper == 'tenth'").Source.tolist() == ["Here"]
    assert "3 of the 10 papers are rated Severe" in summary.verdict


def test_only_findings_that_could_be_invented_are_in_the_count(summary):
    assert summary.tables["invented"][["Invented", "Out of"]].to_numpy().tolist() == [[0, 1]]


def test_the_tally_moves_with_the_thresholds(summary):
    tally = summary.results["thresholds"]
    assert tally.Severe.tolist() == [3, 0, 3, 3, 8, 8]


def test_the_summary_needs_neither_cart_2020_nor_pooled_releases(run, printed_as_ours):
    folder, reads = printed_as_ours
    reads = {
        name: rows[rows.imputation == "single"].assign(method="pram", published_severity=np.nan)
        for name, rows in reads.items()
    }
    summary = run("summary", folder, reads, data=str(folder / "people.csv"))
    assert "no pooled rating" in summary.verdict
    assert set(summary.tables["table2"].Source) == {"Here"}


def ratings_of(*severities, **columns):
    return pd.DataFrame({"severity": pd.Series(severities, dtype=SEVERITY), **columns})


def test_harm_is_like_resampling_only_if_the_bootstrap_does_as_much(rules):
    papers = ratings_of(
        *("Moderate", "Moderate", "Severe", "No effect", "Moderate"),
        method=["bootstrap", "cart", "pram", "cart-rates", "cart"],
        paper=list("aaaab"),
        imputation="single",
    )
    assert rules("summary").like_resampling(papers).tolist() == [False, True, False, False, False]


def test_an_average_is_halfway_over_the_rated_exhibits(rules):
    halfway = rules("summary").halfway
    assert halfway(ratings_of("Moderate", "Severe", "Not rated").severity)
    assert not halfway(ratings_of("No effect", "Severe").severity)
    assert not halfway(ratings_of("Not rated").severity)


def test_an_analysis_of_variance_needs_scores_that_vary_within_a_rating(rules):
    anova = rules("summary").anova
    rows = ratings_of("Moderate", "Moderate", "Severe", "Severe", "Not rated", roe=[1, 3, 5, 7, 9])
    assert (anova(rows, "roe")["df"], anova(rows, "roe")["F"]) == ("1, 2", pytest.approx(8))
    assert anova(rows[:2], "roe")["df"] is anova(rows[1:3], "roe")["df"] is None


def test_a_concordance_beats_chance_only_with_its_whole_interval(rules):
    lows = {"above": 0.51, "touching": 0.5, "unknown": np.nan}
    results = {name: SimpleNamespace(low=low) for name, low in lows.items()}
    assert rules("summary").beat_chance(results) == ["above"]


def test_pooling_does_not_help_if_as_many_ratings_worsen(rules):
    ratings = ratings_of(
        *("Severe", "Severe", "No effect", "Moderate", "Severe", "Moderate"),
        imputation=3 * ["single"] + 3 * ["multiple"],
        exhibit=list("abcabc"),
        paper="a",
    )
    expected = {"pairs": 3, "better": 1, "worse": 1, "helps": False, "severe": 2, "stuck": 1}
    assert rules("summary").pooling(ratings) == expected


def test_a_claim_holds_on_real_records_only_if_it_holds_on_each(rules, run, printed_as_ours):
    overall = rules("real_records").overall
    pairs = [["holds", "holds"], ["fails", "fails"], ["holds", "fails"], ["holds", "undecided"]]
    assert [overall(pd.Series(pair)) for pair in pairs] == ["holds", "fails", *2 * ["undecided"]]
    folder, _ = printed_as_ours
    page = run("real_records", folder, data=str(folder / "people.csv"))
    assert list(page.tables["claims"]) == ["data", "Claim", "acs", "ons2011"]
    assert f"`{recordings()['acs'].manifest['command']}`" in page.words


def test_the_front_page_counts_rated_analyses_and_gives_the_largest_bias(run, printed_as_ours):
    folder, _ = printed_as_ours
    scores = pd.DataFrame(
        {"population": ["original", "a", "b"], "marginal_tcap_bias": [1, 0.1, -0.2]}
    )
    ratings = ratings_of("Severe", "Moderate", "Not rated", method="cart", imputation="single")
    reads = {"ratings": ratings, "experiment_a": scores, "experiment_b": scores[:1]}
    verdict = run("index", folder, reads, data=str(folder / "people.csv")).verdict
    assert "Severe for 1 of 2 analyses." in verdict
    assert "shows is at worst 0.20 too low if it is made from the whole file." in verdict
    assert "published findings" not in verdict
    real = {"scope": "all", "figure": "holds", "method": "cart-2020", "papers": 9}
    reads = {"experiment_a": scores[:1], "experiment_b": scores[:1]}
    reads["open_headlines"] = pd.DataFrame([real | {"value": 0.7, "low": 0.6, "high": 0.8}])
    verdict = run("index", folder, reads, data=str(folder / "people.csv")).verdict
    assert "too few" in verdict
    assert "**70%** of their findings hold in a release (95% interval 60% to 80%)" in verdict


@pytest.mark.filterwarnings("error:constrained_layout")
def test_a_grid_of_one_cell_names_its_methods_family():
    ratings = ratings_of("Severe", paper_title="A", method="pram", imputation="single")
    figure = plots.severity_grid(ratings)
    plt.close(figure)
    assert [text.get_text() for text in figure.axes[0].texts] == ["Severe", "Comparators"]
