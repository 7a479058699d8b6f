"""The public calls give one answer, whichever format holds the records."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
from pandas.testing import assert_frame_equal

import replication
from replication.reading.writing import write
from replication.study import Study
from replication.study.analyses import ModelSpec


def test_score_and_rate_use_the_missing_codes_that_a_file_declares(tmp_path):
    rng = np.random.default_rng(1)
    hours = np.where(rng.random(600) < 0.3, 99.0, rng.integers(10, 50, 600))
    ill = rng.random(600) < np.where(hours == 99, 0.1, hours / 60)
    original, path = pd.DataFrame({"hours": hours, "ill": ill.astype(int)}), tmp_path / "people.sav"
    pyreadstat.write_sav(original, path, missing_ranges={"hours": [99]})
    model = ModelSpec(name="Illness", outcome="ill", predictors=("hours",), positive=(1,))
    study = Study("Test", ("hours", "ill"), ("hours",), models=(model,))
    declared = study.with_missing({"hours": [99]})
    release = original.sample(frac=1, replace=True, random_state=1)

    rated = replication.rate(path, release, study).findings
    assert_frame_equal(rated, replication.rate(original, release, declared).findings)
    assert not rated.equals(replication.rate(original, release, study).findings)
    scored = replication.score(path, release, study)
    assert scored == replication.score(original, release, declared)
    assert scored != replication.score(original, release, study)


def test_the_stand_in_scores_alike_as_tab_stata_and_spss(tmp_path):
    sar = replication.load_study("sar1991")
    study = replace(sar, models=sar.models[:1])
    people = replication.standin(1500)
    scores = []
    for suffix in ("tab", "dta", "sav"):
        original, release = tmp_path / f"gb91ind.{suffix}", tmp_path / f"release.{suffix}"
        write(people.rename(columns=str.lower), original)
        write(people.sample(frac=1, replace=True, random_state=1), release)
        scores += replication.score(original, release, study)
    assert 0.3 < scores[0]["utility"] < 1
    assert scores[0]["tcap"] is not None
    assert scores[0] == scores[1] == scores[2]
