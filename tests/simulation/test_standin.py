"""The public call, and the machinery under it."""

import numpy as np
import pandas as pd
import pytest

import replication
from replication.reading.writing import write
from replication.simulation.conditions import BLANK, codes_in, condition, evaluate
from replication.simulation.models import draw
from replication.simulation.parameters import Model, Target, Term, variables
from replication.workers import use_workers
from tools.fit_standin import rake


def test_a_seed_gives_the_same_people_on_any_number_of_workers():
    with use_workers(1):
        alone = replication.standin(20_000, seed=3)
    with use_workers(2):
        pd.testing.assert_frame_equal(replication.standin(20_000, seed=3), alone)
    assert not replication.standin(20_000, seed=4).AGE.equals(alone.AGE)


@pytest.mark.parametrize("rows", [1, 2, 50, 16_385])
def test_any_number_of_rows_gives_a_frame_in_the_studys_shape(rows, sar_study):
    people = replication.standin(rows, seed=rows)
    assert people.shape == (rows, 31)
    assert tuple(people) == sar_study.columns
    assert tuple(people.select_dtypes(float)) == sar_study.numeric


def test_it_reads_back_from_a_file_unchanged(tmp_path, sar_study):
    people = replication.standin(3000)
    write(people, tmp_path / "standin.csv")
    pd.testing.assert_frame_equal(replication.read(tmp_path / "standin.csv", sar_study), people)


def test_a_small_stand_in_on_another_seed_is_a_sample_of_the_same_country(standin):
    def council_by_area(people):
        return people.TENURE.isin([7, 8]).groupby(people.AREAP).mean()

    small = replication.standin(120_000, seed=7)
    assert council_by_area(small).corr(council_by_area(standin)) > 0.95
    for name in ["ETHGROUP", "ECONPRIM", "TENURE", "SOCLASS", "FAMTYPE"]:
        shares = [people[name].value_counts(normalize=True) for people in (small, standin)]
        assert (shares[0] - shares[1]).abs().max() < 0.006, name


@pytest.mark.parametrize(
    "settings", [{"rows": 0}, {"rows": -5}, {"rows": 1.5}, {"rows": "9"}, {"seed": -1}]
)
def test_a_bad_size_or_seed_is_refused_by_name(settings):
    with pytest.raises(replication.InputError, match=next(iter(settings))):
        replication.standin(**settings)


def test_an_impossible_size_is_refused_at_once():
    with pytest.raises(replication.InputError, match="limit"):
        replication.standin(10**12)


def test_every_parameter_is_marked_published_with_a_source_or_assumed():
    targets = {"shares", "overall", "counts"}
    for name, entry in variables().items():
        assert set(entry) <= {"about", "codes", "among", "only", "published", "assumed"}, name
        effects = {"odds", "smooth_odds", "by_age", "area_sd"}
        assert set(entry.get("assumed", {})) <= targets | effects, name
        if "published" in entry:
            assert set(entry["published"]) - targets == {"source"}, name


def test_conditions_read_ranges_negative_codes_and_blanks():
    assert codes_in("-8,-1,3-5") == [-8, -1, 3, 4, 5]
    people = {"AREAP": np.ones(4, int), "A": np.array([-8, BLANK, 2, 2]), "B": np.arange(4)}
    assert evaluate(condition("A=-8,2 B=0-2"), people).tolist() == [1, 0, 1, 0]
    assert evaluate(condition("all"), people).tolist() == [1, 1, 1, 1]


def test_raking_meets_a_target_and_keeps_the_assumed_odds_ratio():
    random = np.random.default_rng(0)
    people = {"AREAP": np.ones(90_000, int), "GROUP": np.arange(90_000) % 3}
    model = Model(
        name="ILL",
        codes=np.array([0, 1]),
        among=condition("GROUP=1,2"),
        terms=(Term(condition("GROUP=2"), np.log([1, 6])),),
        targets=(Target("published", "overall", "GROUP=1", np.eye(2), np.array([80.0, 20.0])),),
    )
    ill = draw(model.shifted(rake(model, people)), people, random)
    # Odds of 1 to 4, times 6, are a chance of 0.6.
    rates = [ill[people["GROUP"] == group].mean() for group in range(3)]
    np.testing.assert_allclose(rates, [BLANK, 0.2, 0.6], atol=0.01)
