"""The open papers' summary, on results whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from replication import rate_findings, severity_tally
from replication.chapters.store import SOURCES
from replication.rating.severity import rate_releases

NOTEBOOK = "open/open_summary"
LOST, CHANGES, HOLDS = "lost", "changes in emphasis", "holds"


@pytest.fixture(scope="module")
def summary(rules):
    return rules(NOTEBOOK)


def tables(fates, m=10):
    """`fates` gives each (paper, method) the fate of its headline in each release, in rotation."""
    rows = [
        (paper, method, "single" if release else "multiple", release or None, each[i % len(each)])
        for (paper, method), each in fates.items()
        for i, release in enumerate([*range(1, m + 1), *[0] * (m > 1)])
    ]
    findings = pd.DataFrame(rows, columns=["paper", "method", "imputation", "release", "fate"])
    flags = dict.fromkeys(["null", "inventable", "invented", "hidden"], False)
    findings = findings.assign(exhibit="1", finding=1, role="headline", z=5, original=1, **flags)
    releases = rate_releases(findings).query("imputation == 'single'")
    ratings = rate_findings(findings).assign(paper_title=lambda x: x.paper.str.upper())
    return {
        "findings": findings,
        "releases": releases.assign(invented_terms=0, cio_raab=0.5, size_ratio=0.5, estimated=True),
        "ratings": ratings.assign(size=100, smallest_group=10, unclear_terms=0),
        "reproduced": pd.DataFrame({"agrees": [True, True, False]}),
    }


def resampled(summary, made, resamples=4000):
    singles = made["findings"].query("imputation == 'single'")
    return summary.resample(made["releases"], singles, np.random.default_rng(0), resamples)


@pytest.mark.parametrize(
    ("low", "high", "outcome"),
    [
        (0.6, 0.9, True),
        (0.1, 0.4, False),
        (0.4, 0.9, None),
        (0.5, 0.9, None),
        (np.nan, np.nan, None),
    ],
)
def test_an_interval_that_spans_the_threshold_decides_nothing(summary, low, high, outcome):
    assert summary.decide(0.7, low, high, 0.5) is outcome


def test_the_share_that_holds_has_the_binomial_interval(summary):
    rows = resampled(summary, tables({("a", "cart"): [HOLDS, CHANGES]}, m=40))
    expected = stats.binom.ppf([0.025, 0.975], 40, 0.5) / 40
    assert summary.interval(rows.holds) == pytest.approx([0.5, *expected], abs=0.026)


def test_too_few_releases_give_no_interval(summary):
    rows = resampled(summary, tables({("a", "cart"): [HOLDS]}, m=9))
    assert summary.interval(rows.holds) == pytest.approx([1, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("seed", range(12))
def test_the_first_row_is_the_books_own_rating(summary, seed):
    rng = np.random.default_rng(seed)
    one = tables({("a", "cart"): [HOLDS]}, m=4)["findings"].query("imputation == 'single'")
    findings = pd.concat([one.assign(exhibit=name) for name in "12"], ignore_index=True)
    findings["fate"] = rng.choice([HOLDS, CHANGES, LOST], len(findings), p=[0.2, 0.3, 0.5])
    made = {"findings": findings, "releases": rate_releases(findings).assign(invented_terms=0)}
    expected = severity_tally(rate_findings(findings), "paper").Severe.item()
    assert resampled(summary, made, 5).severe[0] == expected


def test_methods_are_compared_only_on_papers_that_both_have(summary):
    shares = {("ours", "easy"): 1.0, ("ours", "hard"): 0.2, ("rival", "hard"): 0.5}
    draws = {key: pd.DataFrame({"holds": [share] * 3}) for key, share in shares.items()}
    assert summary.gap(draws, "holds", "ours", "rival", ["easy", "hard"])[0] == pytest.approx(-0.3)
    assert np.isnan(summary.gap(draws, "holds", "ours", "rival", ["easy"])).all()


def test_a_recording_of_other_findings_is_dropped(summary):
    then = tables({(paper, "cart"): [HOLDS] for paper in "abc"})["findings"]
    now = then.assign(original=np.where(then.paper == "b", 2, 1))
    now = pd.concat([now, now[now.paper == "c"].assign(finding=2), now[:1].assign(paper="d")])
    assert summary.still_valid(then, now) == ["a"]


@pytest.mark.parametrize(("sign", "outcome"), [(1, True), (-1, False), (0, None)])
def test_the_story_finds_what_was_planted(summary, sign, outcome):
    rng, n = np.random.default_rng(1), 360
    size = rng.normal(size=n)
    fate = pd.cut(
        sign * size + rng.normal(size=n), [-9, -0.5, 0.5, 9], labels=[LOST, CHANGES, HOLDS]
    )
    rows = pd.DataFrame({"paper": np.arange(n) % 9, "method": "cart", "fate": fate.astype(str)})
    rows = rows.assign(**dict.fromkeys([*summary.SIZES.values(), *summary.SCORES.values()], size))
    pooled = rows.assign(fate=np.where(rng.random(n) < 0.35 + 0.3 * sign, HOLDS, LOST))
    effects = pd.concat([rows.assign(imputation="single"), pooled.assign(imputation="multiple")])
    releases = rows.assign(severity=rows.fate.map(summary.AS_RATINGS))
    told = summary.story(effects.reset_index(drop=True), releases)
    assert [summary.decide(*it) for it in told.values()] == [outcome] * 6


def test_papers_appear_by_themselves_and_a_loss_is_told(run, tmp_path):
    fates = {("a", "cart"): [HOLDS], ("a", "cart-rates"): [LOST]}
    fates |= {("b", "cart"): [LOST], ("b", "cart-rates"): [HOLDS, HOLDS, CHANGES]}
    page = run(NOTEBOOK, tmp_path, tables(fates), resamples=200)
    assert page.tables["severity"].set_index("Paper").cart.to_dict() == {
        "A": "No effect",
        "B": "Severe",
    }
    assert '<a href="b.html">B</a>' in page.words
    assert page.tables["losses"][["Paper", "Beaten by"]].to_numpy().tolist() == [["A", "cart"]]
    assert "2 of 3 printed figures" in page.verdict
    outcomes = page.results["conclusions"].set_index("claim").outcome
    assert outcomes.filter(like="more findings than cart").item() == "fails"
    assert page.results["open_headlines"].data.str.startswith("real").all()


def test_a_method_is_tallied_only_with_others_on_the_same_papers(run, tmp_path):
    fates = {("a", "cart"): [HOLDS], ("b", "cart"): [LOST], ("b", "forest"): [CHANGES]}
    page = run(NOTEBOOK, tmp_path, tables(fates), resamples=20)
    holds = page.results["open_headlines"].query("figure == 'holds'")
    assert holds[["papers", "method", "value"]].to_numpy().tolist() == [
        [2, "cart", 0.5],
        [1, "cart", 0],
        [1, "forest", 0],
    ]
    assert list(page.tables["severity"].forest) == ["not run", "Moderate"]


@pytest.mark.parametrize(("thresholds", "shown"), [([], True), ([0.25, 0.5, 2], False)])
def test_recorded_rivals_join_unless_the_rule_differs(run, tmp_path, thresholds, shown):
    made = tables({("fair_1978", "cart-rates"): [HOLDS]})
    recorded = pd.read_csv(SOURCES / "benchmarks/results/open_findings.csv")
    same = recorded.query("paper == 'fair_1978' and method == 'ARF'")
    made["findings"] = same.assign(method="cart-rates", z=5)
    for name in "ratings", "releases":
        made[name] = made[name].assign(exhibit=same.exhibit.iloc[0])
    page = run(NOTEBOOK, tmp_path, made, resamples=20, thresholds=thresholds)
    assert ("ARF" in page.tables.get("rivals", [])) == shown


def test_one_method_and_one_release_decide_nothing(run, tmp_path):
    page = run(NOTEBOOK, tmp_path, tables({("a", "forest"): [LOST]}, m=1), resamples=20)
    assert set(page.results["conclusions"].outcome) == {"undecided"}


def test_the_recorded_ratings_follow_from_the_recorded_findings():
    findings, ratings = (
        pd.read_csv(SOURCES / f"benchmarks/results/open_{name}.csv")
        for name in ("findings", "ratings")
    )
    both = ratings.merge(rate_findings(findings), on=["paper", "exhibit", "method", "imputation"])
    assert len(both) == len(ratings)
    assert list(both.severity_x) == list(both.severity_y)
