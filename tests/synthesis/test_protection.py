"""The public `synthesise` lets no rare value out."""

import numpy as np
import pandas as pd
import pytest

from replication import InputError, synthesise
from replication.reading.releases import POOLED, read_releases
from replication.reading.writing import write
from replication.synthesis.protection import protect


def copier(original, seed):
    return original


@pytest.fixture(scope="module")
def survey(made_up):
    """Four common areas, twelve of two people, and one person with invented values."""
    rng = np.random.default_rng(5)
    area = [*rng.choice(["a", "b", "c", "d"], 975), *[f"e{n}" for n in range(12)] * 2, "ZZ9"]
    income = rng.normal(20_000, 15_000, 1000).round() * (rng.random(1000) < 0.7)
    income[-1] = 987_654_321
    regions = {"a": 1, "b": 1, "c": 2, "d": 2, "ZZ9": 777}
    columns = {
        "area": area,
        "income": income,
        "sex": [*rng.choice(["f", "m"], 999), "QQ7"],
        "region": [regions.get(name, 3) for name in area],
    }
    return made_up(columns, numeric=("income",), derived={"region": "area"})


@pytest.mark.parametrize("method", ["cart", "cart-2020", "cart-rates", "forest", copier])
def test_an_invented_area_and_income_reach_neither_release_nor_log(survey, method, caplog):
    people, study = survey
    (release,) = synthesise(people, study, method)
    for name in people:
        counts = people[name].value_counts()
        assert not release[name].isin(counts.index[counts < 10]).any()
    incomes = np.sort(people.income)
    assert release.income.between(incomes[9], incomes[-10]).all()
    everything = release.to_csv() + repr(release.dtypes.tolist()) + caplog.text
    assert not any(value in everything for value in ("ZZ9", "QQ7", "987654321"))
    assert 777 not in release.region.cat.categories
    assert [record.message.split(":")[0] for record in caplog.records] == list(people)


def test_pooled_areas_keep_their_region_and_the_file_reads_back(survey, tmp_path):
    people, study = survey
    (release,) = synthesise(people, study, rows=20_000)
    pooled = release.area == POOLED
    assert pooled.mean() == pytest.approx(0.025, abs=0.005)
    assert (release.region[pooled] == 3).mean() > 0.9
    assert (release.region[release.area == "c"] == 2).all()
    assert (release.income == 0).mean() == pytest.approx((people.income == 0).mean(), abs=0.02)
    write(release, tmp_path / "release.csv")
    for source in (release, tmp_path / "release.csv"):
        (aligned,) = read_releases(source, people, study)
        assert aligned.area.isna().equals(pooled)


def test_a_function_cannot_return_a_rare_number_that_it_found_elsewhere(survey):
    people, study = survey
    (release,) = synthesise(people, study, lambda safe, seed: safe.assign(income=people.income))
    assert not release.income.isin(people.income[people.income != 0]).any()


def test_data_with_nothing_rare_are_left_alone(made_up, caplog):
    people, study = made_up({"age": [1, 2, None] * 10, "sex": ["f", "m"] * 15}, numeric=("age",))
    pd.testing.assert_frame_equal(protect(people, study), people)
    assert not caplog.records


def test_the_few_oldest_are_top_coded_to_a_common_age(made_up):
    people, study = made_up({"age": [88, 89, 90] * 10 + [93, 104]}, numeric=("age",))
    assert protect(people, study).age.tolist() == [88, 89, 90] * 10 + [90, 90]


@pytest.mark.parametrize("seed", range(60))
def test_every_protected_value_is_common_or_new_and_stands_for_ten_records(made_up, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(10, 400)
    amount = (rng.standard_t(2, size) * 10.0 ** rng.integers(-1, 4)).round(rng.integers(-1, 4))
    amount = np.where(
        rng.random(size) < rng.random() / 2, rng.choice([0, -9, np.nan], size), amount
    )
    group = rng.zipf(1.8, size).clip(max=30)
    people, study = made_up(
        {"age": amount, "group": group}, numeric=("age",), missing={"age": (-9,)}
    )
    protected = protect(people, study)
    for name in people:
        counts = people[name].value_counts()
        common = people[name].isin(counts.index[counts >= 10])
        assert not protected[name].isin(counts.index[counts < 10]).any()
        assert (protected[name].value_counts() >= 10).all()
        assert protected[name][common].tolist() == people[name][common].tolist()
    present = people.age.notna() & (people.age != -9)
    if present.sum() >= 10:
        assert protected.age[people.age[present].sort_values().index].is_monotonic_increasing


def test_draws_from_a_narrow_file_are_not_copies_of_it_or_of_each_other(made_up):
    people, study = made_up({"sex": [1, 2] * 500, "ill": [0, 0, 0, 1, 1] * 200})
    made = synthesise(people, study, m=3)
    assert (
        len({tuple(frame.value_counts(sort=False).sort_index()) for frame in [people, *made]}) == 4
    )


@pytest.mark.parametrize(
    "method", ["bootstrap", "independent", "pram", "suppression", "pram+suppression"]
)
def test_controls_and_comparators_are_refused(survey, method):
    with pytest.raises(InputError, match="Choose a synthesiser"):
        synthesise(*survey, method)


def test_a_file_of_under_ten_records_is_refused(survey):
    people, study = survey
    with pytest.raises(InputError, match="at least 10 records"):
        synthesise(people[:9], study)
