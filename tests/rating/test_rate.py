from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from replication import InputError, rate
from replication.rating.severity import Thresholds, rate_findings
from replication.study import Study
from replication.study.analyses import ModelFinding, ModelSpec, TableFinding, TableSpec

TABLE = TableSpec("table", ("group",), "ill")
MODEL = ModelSpec("model", "ill", ("group",), ("yes",))
STUDY = Study("test", ("group", "ill"), tables=(TABLE,), models=(MODEL,))


def people_of(**groups):
    """people_of(a=(10, 90)) has ten ill and ninety well people in group a."""
    rows = [(g, ill) for g, n in groups.items() for ill in ["yes"] * n[0] + ["no"] * n[1]]
    return pd.DataFrame(rows, columns=["group", "ill"]).astype("category")


def single(result):
    return result.ratings.query("imputation == 'single'").set_index("exhibit")


def test_an_exact_copy_has_no_effect(census):
    people, study = census("acs")
    ratings = rate(people, people.iloc[::-1], study).ratings
    assert set(ratings.severity) == {"No effect"}
    assert set(ratings.imputation) == {"single"}
    assert list(ratings.roe.dropna()) == [1] * len(study.tables)


def test_independent_is_severe_wherever_a_headline_is_clear(census):
    people, study = census("acs")
    result = rate(people, "independent", study, m=2, protected=False)
    assert (result.findings.z >= 4).all()
    assert list(result.ratings.severity) == ["Severe"] * 2 * len(study.tables + study.models)


def test_a_group_missing_from_a_release_scores_zero_and_loses_its_finding():
    finding = TableFinding("B is ill more.", ("yes",), (("b",),))
    study = replace(STUDY, tables=(replace(TABLE, findings=(finding,)),), models=())
    result = rate(people_of(a=(18, 180), b=(2, 0)), people_of(a=(18, 180)), study, protected=False)
    assert single(result).loc["table", ["severity", "roe", "cells"]].tolist() == ["Severe", 0.5, 4]
    assert list(result.findings.fate) == ["lost"]


def test_nine_of_ten_estimated_and_why():
    releases = [people_of(english=(50 + i, 450), welsh=(40, 60)) for i in range(9)]
    releases.append(people_of(english=(50, 550)))
    ratings = rate(releases[0], releases, STUDY).ratings.query("exhibit == 'model'")
    assert list(ratings.estimated) == [9, 9]
    assert set(ratings.why) == {"group: welsh (against english): no records in 1"}
    assert list(ratings.lost_headline) == [1, 1]
    assert list(ratings.severity) == ["No effect", "No effect"]


def test_single_imputation_scores_then_averages_and_multiple_pools_first():
    original = people_of(a=(300, 700), b=(100, 900))
    releases = [people_of(a=(ill, 1000 - ill), b=(100, 900)) for ill in (150, 450)]
    table = rate(original, releases, STUDY).ratings.query("exhibit == 'table'")
    assert list(table.severity) == ["Severe", "No effect"]
    assert table.roe.iloc[0] < 0.9 < table.roe.iloc[1] == pytest.approx(1)


def test_a_comparator_has_the_ordinary_variance_and_no_multiple_row():
    original, study = people_of(a=(300, 700), b=(100, 900)), replace(STUDY, keys=("group",))
    untouched = rate(original, "suppression", study).ratings
    assert list(untouched.cio_raab) == pytest.approx([1, 1])
    copied = rate(original, original, study).ratings
    assert list(copied.cio_raab) == pytest.approx([(1 + 0.5**0.5) / 2] * 2)


def test_any_callable_can_be_a_method_and_ratings_can_be_recomputed():
    def blur(original, seed):
        random = np.random.default_rng(seed)
        shuffled = random.permutation(original.ill)
        return original.assign(ill=original.ill.where(random.random(2000) < 0.5, shuffled))

    original, lenient = people_of(a=(600, 400), b=(200, 800)), Thresholds(0.1, 0.2, 5)
    strict = rate(original, blur, STUDY, m=3)
    assert set(strict.ratings.method) == {"blur"}
    assert (
        set(strict.ratings.severity) == set(rate_findings(strict.findings).severity) == {"Moderate"}
    )
    again = rate(original, blur, STUDY, m=3, thresholds=lenient).ratings
    assert (
        set(rate_findings(strict.findings, lenient).severity)
        == set(again.severity)
        == {"No effect"}
    )


def test_a_users_finding_counts_only_in_its_stated_direction():
    original = people_of(a=(300, 700), b=(100, 900))
    wrong = ModelFinding("B is ill more.", "group", "b", 1)
    study = replace(STUDY, tables=(), models=(replace(MODEL, kind="probit", findings=(wrong,)),))
    result = rate(original, original, study)
    assert list(result.findings.fate) == ["not true of these data"]
    assert list(result.ratings.severity) == ["Not rated"]
    with pytest.raises(InputError, match="reference"):
        about_a = replace(MODEL, findings=(replace(wrong, level="a"),))
        rate(original, original, replace(study, models=(about_a,)))


def test_the_shared_rule_takes_the_five_largest_and_skips_structural_cells():
    groups = {f"g{ill}": (ill, 1000 - ill) for ill in (20, 50, 100, 500, 800, 900, 990)}
    original = people_of(**groups, all=(300, 0), none=(990, 10))
    study = replace(STUDY, models=(), missing={"group": ("none",)})
    findings = rate(original, original, study, protected=False).findings
    assert list(findings.group) == [f"“group: g{ill}”" for ill in (990, 20, 50, 100, 900)]
    assert list(findings.role) == ["headline"] * 2 + ["supporting"] * 3


def test_by_default_no_small_cell_or_rare_label_is_in_any_result_but_its_loss_counts():
    finding = TableFinding("The secret group is ill.", ("yes",), (("secret",),))
    study = replace(STUDY, tables=(replace(TABLE, findings=(finding,)),))
    others = {"a": (100, 900), "b": (200, 800), "c": (30, 470)}
    result = rate(people_of(**others, secret=(6, 1)), people_of(**others), study)
    assert not any("secret" in frame.to_csv() for frame in result)
    assert single(result).severity["table"] == "Severe"
    assert single(result).smallest_group.isna().all()
    hidden = result.findings[result.findings.hidden]
    assert hidden[["retention", "original", "released", "z", "group"]].isna().all(axis=None)
    assert rate_findings(hidden).severity[0] == "Severe"
    table = result.estimates.query("exhibit == 'table'")
    assert set(table.row[table.value.notna()]) == {"a", "b"}


def test_a_subset_with_nobody_in_it_is_reported_and_not_dropped():
    original, where = people_of(a=(30, 0), b=(0, 90)), {"group": ("a",), "ill": ("no",)}
    study = replace(
        STUDY, tables=(replace(TABLE, where=where),), models=(replace(MODEL, where=where),)
    )
    ratings = rate(original, original, study).ratings
    assert list(ratings.severity) == ["Not rated"] * 2
    assert set(ratings.why) == {"the original itself gives no estimates"}
