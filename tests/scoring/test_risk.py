from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import replication
from replication.scoring import sample_risk, score_risk
from replication.scoring.report import score_report
from replication.study import Study
from replication.study.analyses import Between, ModelSpec

STUDY = Study(
    "Town",
    ("area", "age", "hours", "owner", "job"),
    numeric=("age", "hours"),
    keys=("area", "age", "hours"),
    targets=("owner", "job"),
)
RISKS = ["copied_uniques", "replicated_uniques", "tcap", "marginal_tcap", "repu", "disco"]


@pytest.fixture
def pair(town):
    """An original, and a release of which half is real."""
    original, other = (town(seed).assign(hours=np.arange(600) % 7 * 5.0) for seed in (1, 2))
    columns = list(STUDY.variables)
    return original[columns], pd.concat([original[:300], other[:300]], ignore_index=True)[columns]


@pytest.mark.parametrize("hours", [0, 4, -1])
@pytest.mark.parametrize("age", [0.5, 0.7, -0.3, -0.9, (-0.4, 0.4), (0, 0.99)])
def test_a_shift_within_the_originals_precision_lowers_no_risk(pair, age, hours):
    original, release = pair
    shift = np.random.default_rng(1).uniform(*age, 600) if isinstance(age, tuple) else age
    shifted = release.assign(age=release.age + shift, hours=release.hours + hours)
    before, after = (score_risk(original, one, STUDY) for one in (release, shifted))
    for measure in RISKS:
        either_way = measure == "copied_uniques" and age == (0, 0.99)
        assert 0 <= after[measure] - before[measure] <= (0.2 if either_way else 0.05)


def test_noise_in_both_directions_does_not_hide_a_copy(pair):
    original, _ = pair
    noise = np.random.default_rng(1).uniform(-0.95, 0.95, (2, 600))
    copy = original.assign(age=original.age + noise[0], hours=original.hours + 5 * noise[1])
    assert score_risk(original, copy, STUDY)["copied_uniques"] == 1


def test_a_whole_step_is_another_value():
    original = pd.DataFrame({"x": [0.1, 0.2, 0.5, 0.8]})
    release = pd.DataFrame({"x": [0.3, 0.4, 0.6, 0.7, 0.9]})
    assert score_risk(original, release, Study("X", ("x",), ("x",)))["copied_uniques"] == 0


def test_synthpops_measures_match_plain_pandas(pair):
    study = Study("Four", STUDY.variables, STUDY.numeric, (*STUDY.keys, "owner"), ("job",))
    for design in (STUDY, study):
        original, release = (frame.astype(float).fillna(-1) for frame in pair)
        keys, scores, expected = list(design.keys), score_risk(*pair, design), []
        alone = [frame.drop_duplicates(keys, keep=False)[keys] for frame in (original, release)]
        for target in design.targets:
            row = {"repu": len(pd.merge(*alone)) / 600}
            for name, frame in {"dorig": original, "disco": release}.items():
                claims = frame[[*keys, target]].drop_duplicates().drop_duplicates(keys, keep=False)
                row[name] = len(original.merge(claims)) / 600
            expected.append(row)
        expected.append(pd.DataFrame(expected).mean().to_dict())
        for found, row in zip([*scores["targets"], scores], expected, strict=True):
            assert {name: found[name] for name in row} == pytest.approx(row)


@pytest.mark.parametrize(
    "counts",
    [
        [(200, 3, 0), (196, 7, 0), (203, 0, 0)],
        [(140, 60, 3), (140, 56, 7), (140, 63, 0)],
    ],
    ids=["two values", "three values"],
)
def test_no_score_of_inference_depends_on_the_count_of_a_rare_value(counts):
    study = Study("Rare", ("key", "target"), keys=("key",), targets=("target",))
    release = pd.DataFrame({"key": np.arange(20), "target": np.arange(20) // 15})
    found = []
    for each in counts:
        original = pd.DataFrame({"key": np.arange(203) // 11, "target": np.repeat(range(3), each)})
        scores = score_risk(original, release, study)
        found.append([scores["baseline"], scores["targets"], scores["attacks"]])
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize("rare", [(3, 9), (5, 7)])
def test_the_baseline_shares_the_rare_values_total_equally(rare):
    study = Study("Rare", ("key", "target"), keys=("key",), targets=("target",))
    people = pd.DataFrame({"key": range(100), "target": np.repeat(range(3), (88, *rare))})
    scores = score_risk(people, people, study)
    assert (scores["tcap"], scores["baseline"]) == pytest.approx((1, 0.88**2 + 2 * 0.06**2))


def test_a_cache_that_cannot_be_written_changes_no_score(pair, tmp_path, monkeypatch):
    expected = replication.score(*pair, STUDY)
    (tmp_path / "file").touch()
    monkeypatch.setattr("replication.scoring.user_cache_path", lambda n: tmp_path / "file" / n)
    assert replication.score(*pair, STUDY) == expected


def test_the_text_calls_a_copy_out_and_likens_it_to_no_sample(pair):
    original, _ = pair
    scores = replication.score(original, original.assign(owner=original.owner[::-1].array), STUDY)
    lines = [" ".join(line.split()) for line in score_report(scores, ["copy"]).splitlines()]
    assert lines[1].startswith("CALLED OUT")
    assert not any("with this risk" in line for line in lines)
    for target in scores[0]["targets"]:
        assert f"TCAP of {target['target']} {target['tcap']:.3f}" in lines


def test_the_text_says_which_models_cannot_be_fitted(pair):
    original, release = pair
    owning = ModelSpec("Owning", "owner", ("age",), (1,))
    nobody = replace(owning, name="Nobody", where={"age": Between(90, 99)})
    study = replace(STUDY, models=(owning, nobody))
    scores = replication.score(original, release[release.owner == 1], study)
    lines = {line.split()[0]: line for line in score_report(scores, ["owners"]).splitlines()}
    assert "The release cannot estimate" in lines["Owning"]
    assert "undefined. The original cannot estimate" in lines["Nobody"]


def test_the_share_in_categories_that_the_original_lacks_is_reported(pair):
    original, release = pair
    release = release.assign(area=release.area.astype(object).mask(release.index < 12, "_RARE_"))
    scores = replication.score(original, release, STUDY)
    assert scores[0]["unknown_shares"] == {"area": 0.02}
    assert "area: 2% in categories that the original lacks" in score_report(scores, ["rare"])


@pytest.mark.parametrize(
    ("words", "fraction", "copied", "shown"),
    [
        ("below 0.1%", None, 0.14, "14% (by the unique records copied)"),
        ("below 0.1%", None, 0.0, "below 0.1%"),
        ("3%", 0.03, 0.14, "14% (by the unique records copied)"),
        ("30%", 0.3, 0.14, "30%"),
        ("above 99%", None, None, "above 99%"),
    ],
)
def test_the_sample_with_a_releases_risk_is_the_larger_of_two(words, fraction, copied, shown):
    scores = {"risk_equivalent": words, "risk_fraction": fraction, "copied_uniques": copied}
    assert sample_risk(scores | {"called_out": None})["sample_risk"] == shown
    assert sample_risk(scores | {"called_out": "A copy."})["sample_risk"] is None


def test_the_three_lines_under_utility_average_to_it(pair):
    study = replace(STUDY, models=(ModelSpec("Owning", "owner", ("age",), (1,)),))
    lines = score_report(replication.score(*pair, study), ["release"]).splitlines()
    first = next(place for place, line in enumerate(lines) if "Utility" in line)
    utility, *parts = (float(line.split()[-1]) for line in lines[first : first + 4])
    assert utility == pytest.approx(sum(parts) / 3, abs=0.001)
