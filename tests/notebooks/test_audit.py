"""The audit of the papers' printed figures, and the rules that it judges them by."""

import numpy as np
import pandas as pd
import pytest

import replication
from replication import published


@pytest.fixture(scope="module")
def page(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    replication.standin(500).to_csv(folder / "people.csv", index=False)
    return run("audit", folder, data=str(folder / "people.csv"))


@pytest.fixture
def audit(page):
    return page.results["audit"].set_index("item")


def test_a_score_that_was_never_printed_is_not_called_astray(page):
    assert page.tables["paper-means"].Paper.tolist() == ["Eade et al (1996)"] * 3
    assert "Leventhal" not in page.verdict


@pytest.mark.parametrize(
    ("printed", "ours", "options", "outcome"),
    [
        (0.123, 0.1235, {}, "reproduces"),
        (0.123, 0.1236, {}, "differs"),
        (0.123, 0.1239, {"slack": 0.0005}, "within rounding"),
        (0.123, 0.1219, {"slack": 0.0005}, "differs"),
        (12, 12.4, {"digits": 0}, "reproduces"),
        (0.123, np.nan, {"slack": 1}, "differs"),
        ("Severe", "Severe", {}, "reproduces"),
        ("Severe", "Moderate", {}, "differs"),
    ],
)
def test_what_counts_as_agreement(rules, printed, ours, options, outcome):
    assert rules("audit").outcome(printed, ours, **options) == outcome


def test_the_slack_of_a_weighted_sum_is_half_a_digit_for_each_unit_of_weight(rules):
    assert rules("audit").slack_in(lambda x: x @ [2, -3], np.ones(2)) == pytest.approx(0.0025)


def test_labels_are_exchanged_only_if_each_comes_from_the_others_column(rules):
    exchanged, a, b = rules("audit").exchanged, ("Table 3", "a"), ("Table 3", "b")
    assert exchanged({"a": [b], "b": [a]}, "a", "b")
    assert not exchanged({"a": [b], "b": [b]}, "a", "b")
    assert not exchanged({"a": [a, b], "b": [a]}, "a", "b")


def test_the_smaller_rules(rules):
    audit = rules("audit")
    assert audit.none_significant([0.05, 0.9])
    assert not audit.none_significant([0.049, 0.9])
    assert [audit.transposed(214, other) for other in (241, 214, 215)] == [True, False, False]
    ratios = pd.DataFrame({"mean": [0.5, 0.7], "paired": [1.1, 1.3]})
    assert audit.best_reading(ratios) == "paired"


def test_the_audit_flags_eades_pooled_scores_and_no_other_in_table_2(audit):
    flagged = audit.filter(like="Table 2, ", axis=0).query("outcome == 'differs'")
    assert [item.split(": ")[1][:4] for item in flagged.index] == ["Eade"] * 3
    np.testing.assert_allclose(flagged.recomputed.astype(float), [0.7905, 0.319, 0.3295])


def test_the_audits_f_for_reiters_rule_matches_sums_of_squares(audit):
    rows = published("taub-table3").dropna()
    fitted = rows.groupby("severity_mi").cio_reiter_mi.transform("mean")
    between = ((fitted - rows.cio_reiter_mi.mean()) ** 2).sum() / 2
    within = ((rows.cio_reiter_mi - fitted) ** 2).sum() / (len(rows) - 3)
    found = audit.loc["Table 6: F, multiple CIO (Reiter)"]
    assert float(found.recomputed) == pytest.approx(between / within, abs=1e-4)
    assert (found.printed, found.outcome) == ("2.890", "differs")


def test_the_audit_does_not_blame_a_paper_for_rounding(audit):
    assert audit.outcome["Examples and counts: Figure 3, ROE of 500 units"] == "within rounding"
    assert audit.outcome["Table 6: p from the printed F, multiple ROE"] == "within rounding"
    assert "differs" not in set(audit.outcome[audit.paper.str.startswith("Elliot")])
