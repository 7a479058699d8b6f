import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportions_ztest

from replication.errors import InputError
from replication.estimation.tables import percentages
from replication.rating.findings import ColumnGap, Group, RowGap
from replication.rating.severity import RATINGS, Thresholds, fates, mean_severity, rate_findings
from replication.reading.published import published

A, B, C, D = (Group(name, [name]) for name in "ABCD")


def severity(fate, role):
    findings = pd.DataFrame({"exhibit": "Table 1", "release": 1, "fate": fate, "role": role})
    return rate_findings(findings).severity.item()


@pytest.mark.parametrize(
    ("panel", "retentions", "rating"),
    [
        ("No Effect", [1.04, 0.88], "No effect"),
        ("Moderate", [0.44, 0.75], "Moderate"),
        ("Severe", [0.11, 0.25], "Severe"),
    ],
)
def test_the_rule_gives_the_verdicts_of_figure_1(panel, retentions, rating):
    figure = published("taub-figure1").set_index(["panel", "row", "column"]).value.unstack()
    original, released = (percentages(figure.loc[name] * 1000) for name in ("Original", panel))
    gaps = ColumnGap(C, A, B), ColumnGap(D, B, A)
    kept = [gap.measure(released).contrast / gap.measure(original).contrast for gap in gaps]
    assert kept == pytest.approx(retentions, abs=0.006)
    assert severity(fates(kept), ["headline"] * 2) == rating


def test_averaging_tables_3_and_4_gives_the_18_ratings_of_table_2():
    exhibits = pd.concat([published("taub-table3"), published("taub-table4")])
    columns = ["severity_si", "severity_mi"]
    papers = published("taub-table2").set_index("study")[columns]
    assert papers.size == 18
    assert exhibits.groupby("study")[columns].agg(mean_severity).to_dict() == papers.to_dict()


def test_fates_at_and_beside_each_threshold():
    kept = [-1, 0.33, 1 / 3, 0.66, 0.2 / 0.3, 1.5, 1.51, np.nan]
    expected = ["lost"] * 2 + ["changes"] * 2 + ["holds"] * 2 + ["changes", "lost"]
    assert [fate.split()[0] for fate in fates(kept)] == expected


def test_a_finding_counts_only_if_the_original_supports_its_direction():
    found = list(fates(1, [1.95, -1, -5, np.nan]))
    assert found == ["too weak", "too weak", "not true of these data", "not estimable"]
    assert severity(found, ["headline"] * 4) == "Not rated"
    assert mean_severity(["Not rated", "Severe"]) == "Severe"


def test_losing_a_supporting_finding_is_only_moderate():
    assert severity(["holds", "lost"], ["headline", "supporting"]) == "Moderate"


def test_thresholds_out_of_order_are_refused():
    with pytest.raises(InputError, match="Thresholds"):
        Thresholds(0.7, 0.3, 1.5)


def test_shares_get_a_score_test_so_an_empty_cell_is_not_certain():
    table = percentages(pd.DataFrame({"A": [2, 0], "B": [47, 20]}, ["C", "D"]))
    assert RowGap(A, C, D).measure(table).z == pytest.approx(proportions_ztest([2, 0], [49, 20])[0])
    assert ColumnGap(C, B, A).measure(table).z == pytest.approx(45 / 7)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-2, 3), min_size=1, max_size=5), st.floats(0, 1))
def test_moving_every_finding_towards_the_original_never_worsens_the_rating(kept, step):
    roles = ["headline", "supporting", "supporting", "headline", "supporting"][: len(kept)]
    closer = [value + step * (1 - value) for value in kept]
    before, after = (RATINGS.index(severity(fates(each), roles)) for each in (kept, closer))
    assert after <= before
