from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import replication
from replication.scoring import sample_curves, score_release
from replication.scoring.equivalence import SEED, UTILITY_SAMPLES
from replication.scoring.samples import sample_size, take
from replication.study import Study
from replication.study.analyses import ModelSpec
from tests.scoring.test_release import TOWN


@pytest.mark.parametrize("rows", [25, 450, 900])
def test_a_model_has_one_cio_in_score_and_in_rate(town, rows):
    original, release = town(1), town(2, rows)
    (scores,) = replication.score(original, release, TOWN)
    rated = replication.rate(original, release, TOWN).releases
    assert {m["name"]: m["cio"] for m in scores["models"]} == dict(
        rated[["exhibit", "cio_raab"]].values
    )
    assert scores["cio"] == pytest.approx(rated.cio_raab.mean())


def test_a_copys_cio_allows_for_synthesis_but_its_utility_is_one(town):
    scores = score_release(town(1), town(1), TOWN)
    assert scores["cio"] == pytest.approx((1 + 0.5**0.5) / 2)
    assert scores["utility"] == scores["utility_2023"] == scores["cio_2023"] == 1


@pytest.mark.parametrize("events", [0.5, 0.01], ids=["common outcome", "rare outcome"])
def test_scores_do_not_depend_on_how_a_rare_group_is_coded(events):
    random = np.random.default_rng(3)
    study = Study("", ("group", "y"), models=(ModelSpec("m", "y", ("group",), (1,)),))
    original, release = (
        pd.DataFrame({"group": random.choice([2, 3, 4], 1000), "y": random.random(1000) < events})
        for _ in range(2)
    )
    original.loc[:5, "group"], original.loc[:5, "y"] = 0, [True, False] * 3
    first, last = (
        replication.score(
            *(f.astype(int).replace({"group": {0: code}}) for f in (original, release)), study
        )[0]
        for code in (1, 9)
    )
    for name in ("cio", "utility", "utility_fraction"):
        assert first[name] == pytest.approx(last[name], abs=1e-6)
    assert first["cio_2023"] == 0 < min(last["cio_2023"], first["cio"])


def test_the_curve_scores_samples_as_releases_are_scored(town):
    people = town(1)
    curve = sample_curves(people, TOWN).utility
    for fraction in (0.03, 0.25, 0.95):
        size = sample_size(len(people), fraction)
        samples = (take(people, size, SEED, sample) for sample in range(UTILITY_SAMPLES))
        utilities = [score_release(people, sample, TOWN)["utility"] for sample in samples]
        assert curve[fraction] == pytest.approx(np.mean(utilities), abs=1e-3)


def test_each_model_that_cannot_be_fitted_gives_its_reason(town):
    study = replace(TOWN, models=TOWN.models[1:])
    scores = score_release(town(1).assign(income=5.0), town(2).assign(owner=0), study)
    probit, linear = scores["models"]
    assert linear["cio"] is None
    assert "does not vary" in linear["undefined"]["cio"]
    assert scores["cio"] == probit["cio"] == 0
    assert "cannot estimate 5 of the 5" in probit["lost"]
