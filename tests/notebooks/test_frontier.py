"""The chapter on accuracy against risk: its rule, and the page on data whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

STUDY = """
variables = ["group", "ill", "age", "town"]
numeric = ["age", "town"]
keys = ["town", "age", "group"]
targets = ["ill"]
"""


@pytest.fixture(scope="module")
def rule(rules):
    return rules("beyond/frontier")


@pytest.mark.parametrize("releases", [1, 2, 3, 6])
def test_a_side_is_that_of_a_t_test(rule, releases):
    """Paired on shared seeds; with too few of those, by our own spread."""
    rng, seen = np.random.default_rng(releases), set()
    for _ in range(60):
        ours = pd.Series(rng.normal(size=6))
        theirs = pd.Series(rng.normal(rng.normal(0, 4), size=releases))
        if releases >= 3:
            t, p = stats.ttest_rel(theirs, ours[:releases])
        else:
            t = (theirs.mean() - ours.mean()) / ours.std() / np.sqrt(1 / 6 + 1 / releases)
            p = 2 * stats.t.sf(abs(t), 5)
        seen.add(found := rule.side(theirs, ours))
        assert found == np.sign(t) * (p < 0.05)
    assert seen == {-1, 0, 1}


@pytest.mark.parametrize(("theirs", "ours"), [([9, 9], [0, 0]), ([np.nan], [0, 1, 2])])
def test_no_side_is_taken_without_an_interval(rule, theirs, ours):
    assert rule.side(pd.Series(theirs), pd.Series(ours)) == 0


def test_higher_is_better_for_accuracy_and_worse_for_risk(rule):
    index = pd.MultiIndex.from_product([["ours", "theirs"], range(3)], names=["method", "seed"])
    higher = [0.1, 0.2, 0.3, 0.7, 0.81, 0.9]
    scores = pd.DataFrame({"Utility": higher, "TCAP": higher, "repU": higher[::-1]}, index)
    found = rule.leads(rule.standing(scores, "ours").loc["theirs"])
    assert found == {"more": ["Utility"], "less": [], "safer": ["repU"], "riskier": ["TCAP"]}


@pytest.mark.parametrize(("sides", "holds"), [([1, 1], True), ([1, 0], None), ([1, -1], False)])
def test_a_claim_needs_every_measure(rule, sides, holds):
    assert rule.throughout(pd.Series(sides)) is holds


def test_the_page_finds_that_pram_shows_its_people_and_names_no_rare_group(run, toy, tmp_path):
    page = run("beyond/frontier", tmp_path, **toy(tmp_path, 3000, STUDY))
    means = page.results["frontier"].groupby("method").mean(numeric_only=True)
    auc = means.membership_auc_record
    assert auc["independent"] == pytest.approx(0.5, abs=0.04)
    assert auc["pram"] > 0.75
    assert means.copied_uniques["bootstrap"] == pytest.approx(1 - np.exp(-1), abs=0.04)
    # Suppression blanks one of only four variables in nearly every record, so the claim fails.
    assert auc["suppression"] < auc["cart, unpruned"]
    assert page.results["conclusions"].outcome.iloc[-1] == "fails"
    assert "TCAP of ill" in page.tables["here-targets"]
    assert page.names.wins.loc["NIST", "aindo_synth"].iloc[0]
    saved = [frame.to_csv() for frame in (page.results | page.tables).values()]
    assert "Zzyzx" not in page.words + "".join(saved)


def test_one_split_of_thirty_people_decides_nothing(run, toy, tmp_path):
    page = run("beyond/frontier", tmp_path, splits=1, **toy(tmp_path, 30, STUDY))
    assert set(page.results["conclusions"].outcome) == {"undecided"}
    assert "too few splits to say" in page.verdict
