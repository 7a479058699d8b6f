"""The public `synthesise` lets out no rare category, no tail and no copy."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from replication import InputError, synthesise
from replication.reading.releases import read_releases
from replication.reading.writing import write
from replication.study import POOLED, Study
from replication.synthesis.cart import Cart
from replication.synthesis.methods import METHODS
from replication.synthesis.protection import protect


def shuffler(original, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.permutation(original[name]) for name in original})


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


@pytest.mark.parametrize("method", ["cart", "cart-2020", "cart-rates", "forest", shuffler])
def test_an_invented_area_and_income_reach_neither_release_nor_log(survey, method, caplog):
    people, study = survey
    (release,) = synthesise(people, study, method)
    for name in "area", "sex", "region":
        counts = people[name].value_counts()
        assert not release[name].isin(counts.index[counts < 10]).any()
    assert people.income.min() < release.income.min()
    assert release.income.max() < 2 * people.income.nlargest(3).min()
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
        assert (aligned.area == POOLED).equals(pooled)


def test_a_function_cannot_return_a_tail_that_it_found_elsewhere(survey):
    people, study = survey
    (release,) = synthesise(
        people, study, lambda safe, seed: shuffler(safe, seed).assign(income=people.income)
    )
    assert release.income.max() == protect(people, study).income.max() < 10**6


def test_data_with_nothing_rare_are_left_alone(made_up, caplog):
    people, study = made_up({"age": [1, 2, None] * 10, "sex": ["f", "m"] * 15}, numeric=("age",))
    pd.testing.assert_frame_equal(protect(people, study), people)
    assert not caplog.records


def test_the_few_oldest_are_top_coded_to_a_common_age(made_up):
    people, study = made_up({"age": [88, 89, 90] * 10 + [93, 104]}, numeric=("age",))
    assert protect(people, study).age.tolist() == [88, 89, 90] * 10 + [90, 90]


@pytest.mark.parametrize("seed", range(60))
def test_protected_values_keep_their_place_and_precision_and_the_ends_are_shared(made_up, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(10, 400)
    places = rng.integers(-1, 4)
    amount = (rng.standard_t(2, size) * 10.0 ** rng.integers(-1, 4)).round(places)
    amount = np.where(
        rng.random(size) < rng.random() / 2, rng.choice([0, -9, np.nan], size), amount
    )
    group = rng.zipf(1.8, size).clip(max=30)
    people, study = made_up(
        {"age": amount, "group": group}, numeric=("age",), missing={"age": (-9,)}
    )
    protected = protect(people, study)
    counts = people.group.value_counts()
    common = people.group.isin(counts.index[counts >= 10])
    assert (protected.group.value_counts() >= 10).all()
    assert not protected.group.isin(counts.index[counts < 10]).any()
    assert protected.group[common].tolist() == people.group[common].tolist()
    present = people.age.notna() & (people.age != -9)
    before, after = people.age[present], protected.age[present]
    if present.sum() < 10:
        assert after.isna().all()
        return
    assert after.equals(after.round(places))
    for sign in 1, -1:
        end = (sign * before).max()
        assert (sign * after).max() < end or (sign * before == end).sum() >= 10
        assert (sign * after == (sign * after).max()).sum() >= 10
    ordered = np.sort(before)
    lowest, highest = (ordered.searchsorted(before, side) for side in ("left", "right"))
    assert (after >= ordered[(lowest - 30).clip(0)]).all()
    assert (after <= ordered[(highest + 30).clip(max=len(ordered) - 1)]).all()


@pytest.mark.parametrize(
    ("step", "dtype"), [(1, float), (5, float), (0.25, float), (0.01, float), (0.01, np.float32)]
)
def test_smoothed_numbers_are_as_round_as_the_original(made_up, step, dtype):
    steps = np.random.default_rng(0).integers(18, 300, 600)
    people, study = made_up({"age": (steps * step).astype(dtype)}, numeric=("age",))
    assert (protect(people, study).age != people.age).mean() > 0.5
    drawn = synthesise(people, study)[0].age / step
    assert np.allclose(drawn, drawn.round(), rtol=0, atol=1e-3)


def test_a_few_fractions_leave_the_other_ages_whole(made_up):
    ages = [*np.arange(1, 12) / 12, *np.random.default_rng(0).integers(1, 90, 400)]
    smoothed = protect(*made_up({"age": ages}, numeric=("age",))).age
    assert (smoothed[smoothed > 10] % 1 == 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_long_tail_keeps_its_mean_unless_two_records_dominate(made_up, seed, caplog):
    rng = np.random.default_rng(seed)
    gains = rng.lognormal(8, 2, 3000).round() * (rng.random(3000) < 0.05)
    smoothed = protect(*made_up({"gains": gains}, numeric=("gains",))).gains
    moved = smoothed.mean() / gains.mean() - 1
    assert abs(moved) < 0.05 or np.sort(gains)[-2:].sum() > gains.sum() / 2
    assert f"{moved:+z.0%}" in caplog.text


def test_a_category_of_seven_is_drawn_from_similar_records_with_what_it_derives(made_up):
    status = ["married"] * 600 + ["divorced", "widowed"] * 100 + ["separated"] * 7
    home = ["couple"] * 600 + ["alone"] * 207
    columns = {"status": status, "home": home, "code": [s[0] for s in status]}
    protected = protect(*made_up(columns, derived={"code": "status"}))
    assert set(protected.status[-7:]) == {"divorced", "widowed"}
    assert (protected.status.str[0] == protected.code.astype(str)).all()


@pytest.fixture(scope="module")
def typed():
    rng = np.random.default_rng(1)
    yes, ages = rng.random(400) < 0.4, rng.integers(18, 90, 400)
    words = rng.choice(["low", "mid", "high"], 400)
    frame = pd.DataFrame(
        {
            "age": ages.astype("int16"),
            "hours": pd.Series(ages, dtype="Int64").mask(yes),
            "pay": (ages / 4).astype("float32"),
            "years": pd.Categorical(ages, ordered=True),
            "carer": yes,
            "ill": pd.Series(yes, dtype="boolean").mask(ages > 70),
            "rooms": rng.integers(1, 5, 400),
            "cars": pd.Series(ages % 3, dtype=float).mask(yes),
            "grade": pd.Categorical(["odd", *words[1:]], ["low", "odd", "mid", "high"], True),
            "name": pd.Series(words, dtype="string").mask(yes),
            "mixed": pd.Series(yes, dtype=object).mask(ages > 70),
        }
    ).set_axis(range(800, 0, -2))
    return frame, Study("Typed", tuple(frame), ("age", "hours", "pay", "years"))


def test_a_frame_comes_back_in_its_own_types(typed):
    frame, study = typed
    (release,) = synthesise(frame, study)
    assert release.dtypes.astype(str).equals(frame.dtypes.astype(str))
    assert release.grade.dtype == pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    assert release.years.cat.categories.is_monotonic_increasing
    assert set(release.mixed.dropna()) == {True, False}
    assert release.carer.mean() == pytest.approx(frame.carer.mean(), abs=0.1)
    assert release.hours.isna().equals(release.carer)


@pytest.mark.parametrize("dtype", [str, object])
def test_a_frame_of_text_comes_back_as_text(typed, dtype):
    frame, study = typed
    text = frame.astype(str).fillna("").astype(dtype)
    (release,) = synthesise(text, study)
    assert release.dtypes.equals(text.dtypes)
    assert release.age.str.fullmatch(r"\d\d").all()
    assert set(release.ill) == {"True", "False", ""}


def test_whole_codes_stay_whole_beside_a_pool_or_a_blanked_code():
    frame = pd.DataFrame({"area": [1, 2] * 40 + [*range(3, 23)], "age": [30, 40] * 49 + [-9] * 2})
    study = Study("Codes", ("area", "age"), ("age",), missing={"age": (-9,)})
    (release,) = synthesise(frame, study, rows=1000)
    assert set(map(repr, release.area)) == {"1", "2", repr(POOLED)}
    assert release.age.dtype == "Int64"


@pytest.fixture(scope="module")
def wide(made_up):
    rng = np.random.default_rng(2)
    return made_up({name: rng.integers(6, size=2000) for name in "abcdefgh"})


@pytest.mark.parametrize("method", ["cart", "cart-rates", "forest"])
@pytest.mark.parametrize("min_leaf", [1, 4.0])
def test_tiny_leaves_are_refused(wide, method, min_leaf):
    with pytest.raises(InputError, match="copy real people"):
        synthesise(*wide, method, min_leaf=min_leaf)


def test_a_setting_is_judged_by_its_release(wide, monkeypatch):
    @dataclass(frozen=True)
    class Resampler(Cart):
        def __call__(self, original, study, m, rows, seed):
            return [original.sample(rows, replace=True, random_state=seed, ignore_index=True)]

    monkeypatch.setitem(METHODS, "cart-2020", replace(METHODS["cart-2020"], maker=Resampler()))
    with pytest.raises(InputError, match="where `cart` holds"):
        synthesise(*wide, "cart-2020", pieces=2)


@pytest.mark.parametrize("share", [1, 0.3])
def test_a_function_that_copies_is_refused(wide, share):
    with pytest.raises(InputError, match="copy real people"):
        synthesise(*wide, lambda safe, seed: safe.sample(frac=share, random_state=seed))


def test_records_that_a_narrow_file_repeats_by_chance_are_no_copy(made_up):
    rng = np.random.default_rng(3)
    people, study = made_up({name: rng.integers(10, size=1000) for name in "abc"})
    (release,) = synthesise(people, study, "cart", rows=5000, min_leaf=20)
    assert len(release.drop_duplicates().merge(people.drop_duplicates(keep=False))) > 300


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
