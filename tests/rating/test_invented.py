import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from replication import (
    Exhibit,
    Finding,
    Group,
    RowGap,
    Study,
    Thresholds,
    percentages,
    rate_findings,
    regression,
)
from replication.rating.assessment import assess
from replication.rating.severity import invented

GAP = RowGap(*(Group(name, [name]) for name in ("ill", "tenants", "owners")))


def table(tenants, owners=200):
    ill = pd.Series({"tenants": tenants, "owners": owners})
    return pd.DataFrame({"ill": ill, "well": 1000 - ill})


def assessed(original, released, **how):
    exhibit = Exhibit("Table", "", percentages, [Finding("Tenants are ill more.", GAP, **how)])
    return assess([exhibit], table(original), {"cart": map(table, released)}, Study("", ()))


@pytest.mark.parametrize(
    ("original", "released", "how", "fate", "made_up", "severity"),
    [
        (205, 300, {}, "too weak", True, "Severe"),
        (205, 300, {"role": "supporting"}, "too weak", True, "Moderate"),
        (100, 300, {}, "not true of these data", True, "Severe"),
        (205, 100, {}, "too weak", False, "Not rated"),
        (200, 245, {}, "too weak", False, "Not rated"),  # Significant only without Raab's variance.
        (233, 260, {}, "too weak", False, "Not rated"),  # Significant, but within the interval.
        (300, 900, {}, "changes in emphasis", False, "Moderate"),
        (200, 220, {"null": True}, "holds", False, "No effect"),
        (200, 300, {"null": True}, "lost", True, "Severe"),
        (200, 100, {"null": True}, "lost", True, "Severe"),
        (300, 300, {"null": True}, "not true of these data", False, "Not rated"),
        (300, 200, {"null": True}, "not true of these data", True, "Severe"),
    ],
)
def test_the_definition(original, released, how, fate, made_up, severity):
    result = assessed(original, [released], **how)
    assert result.findings[["fate", "invented"]].iloc[0].tolist() == [fate, made_up]
    assert result.ratings.severity.item() == severity
    assert rate_findings(result.findings, Thresholds(0.1, 0.5, 2)).severity.item() == severity


def test_pooling_narrows_the_variance():
    assert list(assessed(200, [245] * 10).findings.invented) == [False] * 10 + [True]


def test_one_invention_in_ten_is_counted_but_does_not_decide_the_rating():
    ratings = assessed(205, [300] + [200] * 9).ratings
    assert list(ratings.severity) == ["Not rated"] * 2
    assert ratings[["invented_headline", "lost_headline"]].iloc[0].tolist() == [1, 0]
    assert assessed(205, [300] * 5 + [200] * 5).ratings.severity[0] == "Moderate"


def test_results_saved_before_invention_was_counted_are_still_rated():
    findings = assessed(300, [210]).findings.drop(columns=["null", "inventable", "invented"])
    assert rate_findings(findings, Thresholds()).severity.item() == "Severe"


def test_noise_alone_invents_no_more_than_its_nominal_share():
    noise = np.random.default_rng(0).normal(size=200_000)
    for z in -1, 0, 1, 1.9:
        expected = norm.sf(max(1.96, 1.96 * 2**0.5 - z))
        assert invented(z, 1, z + noise, 2).mean() == pytest.approx(expected, abs=0.001)


def test_resampling_invents_few_terms_where_in_truth_there_is_no_effect():
    random, names = np.random.default_rng(1), [f"x{i}" for i in range(40)]
    people = pd.DataFrame(random.normal(size=(1000, 41)), columns=["y", *names])
    resampled = [people.sample(frac=1, replace=True, random_state=random) for _ in range(40)]
    methods = {"bootstrap": resampled, "bent": [people.assign(y=people.y + people.x0 - people.x1)]}
    model = Exhibit("Model", "", lambda d: regression(d.y, d[names], "linear"))
    single = assess([model], people, methods, Study("", ())).ratings.query("imputation == 'single'")
    assert 0.005 < single.invented_terms.iloc[0] / single.unclear_terms.iloc[0] < 0.05
    assert single.invented_terms.iloc[1] == 2
    assert set(single.severity) == {"Not rated"}
