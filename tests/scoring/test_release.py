import json
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import replication
from replication.scoring import score_release, score_risk, tables
from replication.scoring.utility import as_in_2023
from replication.study import Study
from replication.study.analyses import Between, ModelSpec
from tests.scoring.plain import Plain

TOWN = Study(
    "Town",
    ("area", "age", "job", "income", "owner"),
    numeric=("age", "income"),
    keys=("area", "age"),
    targets=("owner", "job"),
    missing={"income": (-8,)},
    models=(
        ModelSpec("logit", "owner", ("age", "income", "area", "job"), (1,)),
        ModelSpec("probit", "owner", ("age", "area"), (1,), "probit", {"job": (0, 1)}),
        ModelSpec("linear", "income", ("age", "job"), (), "linear", {"age": Between(20, 35)}),
    ),
)
ATTACK = Study("Attack", ("key", "target"), keys=("key",), targets=("target",))
GROUPS = Study("Groups", ("group", "y"), models=(ModelSpec("y", "y", ("group",), ("1",)),))


@pytest.mark.parametrize("name", ["ons2011", "acs"])
@pytest.mark.parametrize("every", [2, 10, 100])
def test_scores_match_the_authors_own_functions(census, oracle, name, every):
    people, study = census(name)
    expected = oracle("sample-scores").set_index(["data", "every"]).loc[name, every]
    scores = as_in_2023(score_release(people, people.iloc[::every], study))
    for measure in ("tcap", "baseline", "marginal_tcap", "roc_one_way", "roc_two_way"):
        assert scores[measure] == pytest.approx(expected[measure], abs=1e-6)
    for measure in ("cio", "utility"):
        assert scores[measure] == pytest.approx(expected[measure], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", TOWN.models, ids=lambda model: model.name)
def test_a_release_with_new_numbers_matches_the_plain_version(town, model, seed):
    original, release, study = town(seed), town(seed + 10, 450), replace(TOWN, models=(model,))
    expected = Plain(original, study).score(release)
    scores = as_in_2023(score_release(original, release, study))
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_scores_ignore_the_order_of_records_and_the_units_of_numbers(town, seed):
    def changed(people):
        income = people.income.where(people.income == -8, people.income * 1e6 + 1e9)
        return people.assign(income=income).sample(frac=1, random_state=seed)

    original, release = town(seed), town(seed + 10)
    before = as_in_2023(score_release(original, release, TOWN))
    after = as_in_2023(score_release(changed(original), changed(release), TOWN))
    del before["cio_unadjusted"]  # It scores the intercept, which moves with a number's origin.
    assert before.pop("attacks") == after.pop("attacks")
    numbers = [name for name, value in before.items() if isinstance(value, float)]
    assert [after[name] for name in numbers] == pytest.approx(
        [before[n] for n in numbers], abs=1e-5
    )


def test_counting_tables_a_block_at_a_time_changes_nothing(town, monkeypatch):
    together = score_release(town(1), town(2), TOWN)
    monkeypatch.setattr(tables, "BLOCK_CELLS", 1)
    assert score_release(town(1), town(2), TOWN) == together


def test_two_continuous_variables_are_scored_without_their_grid():
    values = np.arange(100_000.0)
    original = pd.DataFrame({"x": values, "y": -values})
    study = Study("Numbers", ("x", "y"), numeric=("x", "y"))
    scores = score_release(original, original + 0.5, study)
    assert scores["roc_two_way"] == pytest.approx(1 - 1 / 200_000, abs=1e-12)
    assert scores["roc_one_way"] == scores["roc_two_way_occupied"] == 0


def test_wide_records_that_differ_in_one_column_are_not_copies():
    random = np.random.default_rng(1)
    original = pd.DataFrame(random.integers(0, 16, (300, 100)).astype(float)).add_prefix("v")
    study = Study("Wide", tuple(original), numeric=tuple(original))
    release = original.assign(v0=original.v0.where(original.index < 75, (original.v0 + 1) % 16))
    assert score_risk(original, release, study)["copied_uniques"] == 0.25


def test_a_copy_written_by_another_tool_scores_one(town, tmp_path):
    original = town(1)
    copy = original.astype({"area": float, "owner": str}).iloc[:, ::-1].rename(columns=str.upper)
    copy.to_csv(tmp_path / "copy.csv", na_rep="NA")
    (scores,) = replication.score(original, tmp_path / "copy.csv", TOWN)
    assert scores["utility"] == scores["tcap"] == scores["copied_uniques"] == 1
    assert scores["pmse"] == 0
    assert scores["utility_equivalent"] == scores["risk_equivalent"] == "above 99%"
    assert json.loads(json.dumps(scores, allow_nan=False)) == scores


def test_the_cached_curves_follow_the_data(town, tmp_path):
    first = replication.score(town(1), [town(2), town(3)], TOWN)
    assert replication.score(town(1), town(3), TOWN) == first[1:]
    replication.score(town(4), town(3), TOWN)
    assert len(list((tmp_path / "replication").glob("sample-curves-*.pickle"))) == 2


def test_scoring_loads_no_heavy_library():
    heavy = "{'statsmodels', 'matplotlib', 'sklearn', 'scipy.stats'}"
    script = f"import sys, replication.scoring; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_lost_category_stays_and_scores_zero(frames):
    original, release = frames({"group": "a" * 198 + "bb"}, {"group": "a" * 200})
    scores = score_release(original, release, Study("One", ("group",)))
    assert scores["roc_one_way"] == scores["utility"] == pytest.approx(0.99 / 2)
    assert {"roc_two_way", "cio", "tcap"} <= set(scores["undefined"])


def test_renters_never_turn_into_owners():
    original = pd.DataFrame({"tenure": ["own", "rent", "tied"]})
    release = pd.DataFrame({"tenure": ["rent", "tied", "tied"]})
    (scores,) = replication.score(original, release, Study("Tenure", ("tenure",)))
    assert scores["roc_one_way"] == pytest.approx((0 + 1 + 0.5) / 3)
    assert scores["copied_uniques"] == pytest.approx(2 / 3)
    assert scores["replicated_uniques"] == pytest.approx(1 / 3)
    assert scores["utility_equivalent"] is None
    assert "no curve" in scores["undefined"]["utility_equivalent"]


def test_blanks_are_counted_in_their_own_cells(frames):
    original, release = frames(
        {"sex": "mffm", "transport": ["bus", None, None, "car"]},
        {"sex": "mffm", "transport": ["bus", None, "car", "car"]},
    )
    scores = score_release(original, release, Study("Travel", ("sex", "transport")))
    assert scores["roc_two_way_occupied"] == pytest.approx((1 + 0.5 + 0 + 1) / 4)
    assert scores["roc_two_way"] == pytest.approx((2.5 + 2) / 6)


def test_tcap_divides_by_the_matched_original_records(frames):
    pair = frames({"key": "112334", "target": "abaabb"}, {"key": "1233", "target": "aaab"})
    scores = score_risk(*pair, ATTACK)
    assert (scores["tcap_numerator"], scores["tcap_denominator"]) == (2, 3)
    assert scores["tcap"] == pytest.approx(2 / 3)
    assert scores["coverage"] == scores["baseline"] == 0.5
    assert scores["marginal_tcap"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("original", "release", "reason"),
    [
        ({"key": "12", "target": "ab"}, {"key": "34", "target": "ab"}, "No original record"),
        ({"key": "12", "target": "aa"}, {"key": "12", "target": "aa"}, "only one value"),
    ],
)
def test_tcap_with_nothing_to_infer_is_undefined_not_zero(frames, original, release, reason):
    scores = score_risk(*frames(original, release), ATTACK)
    for level in (scores, *scores["targets"], *scores["attacks"]):
        assert level["tcap"] is level["marginal_tcap"] is None
        assert reason in level["undefined"]["tcap"]


def test_an_undefined_attack_is_left_out_of_the_mean_and_its_baseline(census):
    people, study = census("ons2011")
    coarse = replace(study, keys=("Region", "Age", "Sex"), targets=("Health",))
    assert score_risk(people, people, coarse)["tcap"] is None
    scores = score_risk(people, people, replace(coarse, targets=("Health", "Student")))
    assert (scores["tcap"], scores["undefined_attacks"]) == (1, 1)
    assert scores["baseline"] == scores["targets"][1]["baseline"]


def test_a_separated_term_is_counted_and_scores_one_half(frames):
    pair = frames({"group": "aaaabbbb", "y": "01010111"}, {"group": "aaaabbb", "y": "0101111"})
    scores = score_release(*pair, GROUPS)
    assert (scores["cio_2023"], scores["separated_terms"], scores["absent_terms"]) == (0.5, 1, 0)


def test_without_its_reference_level_a_variables_terms_are_absent(frames):
    pair = frames({"group": "aabbcc" * 2, "y": "01" * 6}, {"group": "bbcc" * 2, "y": "01" * 4})
    scores = score_release(*pair, GROUPS)
    assert (scores["cio_2023"], scores["absent_terms"]) == (0, 2)


def test_a_release_with_one_outcome_earns_no_overlap(frames):
    pair = frames({"group": "aabb", "y": "0101"}, {"group": "aabb", "y": "0000"})
    assert score_release(*pair, GROUPS)["cio"] == 0


@pytest.mark.parametrize("y", ["000101", "010001"], ids=["lowest level", "another level"])
def test_a_term_that_the_original_cannot_estimate_is_left_out(frames, y):
    (original,) = frames({"group": "aabbcc", "y": y})
    scores = score_release(original, original, GROUPS)
    assert (scores["cio_2023"], scores["terms"], scores["unscored_terms"]) == (1, 1, 1)


def test_a_repeated_predictor_leaves_the_model(town):
    def twice(people):
        return people.assign(again=people.area)

    model = ModelSpec("once", "owner", ("area", "age"), (1,))
    once = replace(TOWN, variables=(*TOWN.variables, "again"), models=(model,))
    both = replace(once, models=(replace(model, predictors=("area", "again", "age")),))
    first, second = (score_release(twice(town(1)), twice(town(2)), s) for s in (once, both))
    assert second["cio_2023"] == pytest.approx(first["cio_2023"], abs=1e-5)
    assert second["unscored_terms"] == 3


@pytest.mark.parametrize("model", TOWN.models, ids=lambda model: model.name)
def test_a_model_with_no_records_is_undefined(town, model):
    study = replace(TOWN, models=(replace(model, where={"age": Between(90, 99)}),))
    scores = score_release(town(1), town(2), study)
    assert scores["cio"] is None
    assert scores["utility"] == (scores["roc_one_way"] + scores["roc_two_way"]) / 2


def test_pmse_is_that_of_a_saturated_propensity_model(town):
    original, release = town(1), town(2, 400)
    both = pd.concat([original.assign(released=0), release.assign(released=1)])
    propensity = both.groupby(["area", "job"], dropna=False).released.transform("mean")
    scores = score_release(original, release, Study("Pair", ("area", "job")))
    assert scores["pmse"] == pytest.approx(((propensity - 0.4) ** 2).mean())


@pytest.mark.parametrize("rows", [2000, 4000, 8000])
def test_the_pmse_ratio_is_near_one_for_a_correct_synthesiser(town, rows):
    original, study = town(1, 4000), Study("Three", ("area", "age", "job"), numeric=("age",))
    draws = (original.sample(rows, replace=True, random_state=seed) for seed in range(20))
    ratios = [score_release(original, draw, study)["pmse_ratio"] for draw in draws]
    assert np.mean(ratios) == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("seed", range(40))
def test_tiny_files_give_scores_in_range_or_a_reason(town, seed):
    original, release = town(seed, 1 + seed), town(seed + 100, 1 + seed * 7 % 23)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        scores = score_release(original, release, TOWN)
    for name in ("utility", "roc_one_way", "roc_two_way", "cio", "tcap", "copied_uniques"):
        assert name in scores["undefined"] if scores[name] is None else 0 <= scores[name] <= 1
    assert scores["absent_terms"] + scores["separated_terms"] <= scores["terms"]
    assert score_release(original, original, TOWN)["utility"] == pytest.approx(1, abs=1e-3)
