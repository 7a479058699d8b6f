"""Whole releases: known truths, awkward inputs, and the settings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from replication.errors import InputError
from replication.synthesis.cart import piece_count
from replication.synthesis.methods import METHODS, releases
from replication.workers import use_workers

SYNTHESISERS = [name for name, method in METHODS.items() if method.kind == "synthesiser"]


def one(people, study, method, **settings):
    return next(releases(people, study, method, **settings))


@pytest.fixture(scope="module")
def town(made_up):
    rng = np.random.default_rng(1)
    area, age = rng.integers(12, size=1500), rng.integers(80, size=1500)
    columns = {
        "area": area,
        "age": age,
        "hours": np.where(age < 16, np.nan, rng.choice([-8, 20, 40], 1500)),
        "ill": np.where(rng.random(1500) < age / 200, "yes", "no"),
        "region": area // 4,
    }
    return made_up(
        columns,
        numeric=("age", "hours"),
        missing={"hours": (-8,)},
        derived={"region": "area"},
        keys=("area", "age", "ill"),
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_release_has_the_shape_of_its_original(town, method):
    people, study = town
    release = one(people, study, method)
    assert release.dtypes.equals(people.dtypes)
    assert release.index.equals(people.index)
    assert release.region.astype(float).equals(release.area.astype(float) // 4)
    assert not release.equals(people)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        *((name, {}) for name in SYNTHESISERS),
        ("cart", {"proper": True}),
        ("cart-rates", {"proper": True, "pieces": 3, "prune": True}),
    ],
)
def test_draws_differ_but_depend_on_neither_the_workers_nor_m(town, method, settings):
    with use_workers(1):
        alone = list(releases(*town, method, m=3, **settings))
    with use_workers(2):
        together = list(releases(*town, method, m=2, **settings))
    for first, second in zip(alone[:2], together, strict=True):
        assert_frame_equal(first, second)
    assert not alone[0].equals(alone[1])
    assert not alone[0].equals(one(*town, method, seed=0, **settings))


@pytest.mark.parametrize("rows", [1, 7, 4000])
@pytest.mark.parametrize("method", [*SYNTHESISERS, "bootstrap", "independent"])
def test_any_number_of_rows(town, method, rows):
    assert len(one(*town, method, rows=rows)) == rows


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("cart", {}, [0.175, 0.175]),
        ("cart-2020", {"pieces": 10}, [0.175, 0.175]),
        ("cart", {"prune": False}, [0.05, 0.3]),
        ("cart-rates", {}, [0.05, 0.3]),
        ("forest", {}, [0.05, 0.3]),
        ("bootstrap", {}, [0.05, 0.3]),
        ("independent", {}, [0.175, 0.175]),
    ],
)
def test_rates_of_5_and_30_per_cent(made_up, method, settings, expected):
    ill = np.concatenate([np.arange(10_000) < 500, np.arange(10_000) < 3000]).astype(int)
    release = one(*made_up({"group": np.repeat([0, 1], 10_000), "ill": ill}), method, **settings)
    rates = (release.ill == 1).groupby(release.group).mean()
    assert rates.tolist() == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("order", ["age", "hours"])
@pytest.mark.parametrize("method", ["cart", "cart-2020", "cart-rates"])
def test_no_working_children(made_up, method, order):
    columns = {"age": [8] * 20 + [40] * 20, "hours": [None] * 20 + [40] * 20}
    release = one(*made_up(columns, numeric=("age", "hours")), method, rows=500, order=order)
    assert release.hours.isna().equals(release.age == 8)


@pytest.mark.parametrize("numeric", [(), ("odd", "constant", "blank")])
@pytest.mark.parametrize("order", ["odd, blank", "other, constant, blank"])
@pytest.mark.parametrize("method", ["cart", "cart-rates"])
def test_missing_constant_and_blank_columns_come_out_as_they_are(made_up, method, order, numeric):
    columns = {"odd": [-7, None] * 2, "constant": [3] * 4, "blank": [None] * 4, "other": [1, 2] * 2}
    people, study = made_up(columns | {"blank": [1] * 4}, numeric=numeric, missing={"odd": (-7,)})
    people["blank"] = people.blank.mask(people.blank == 1)
    release = one(people, study, method, rows=2000, order=order)
    assert (release.odd == -7).mean() == pytest.approx(0.5, abs=0.05)
    assert release.odd.isna().equals(release.odd != -7)
    assert (release.constant == 3).all()
    assert release.blank.isna().all()


def test_not_stated_stays_apart_from_not_applicable(town):
    release = one(*town, "cart")
    assert release.hours.isna().equals(release.age < 16)
    assert set(release.hours.dropna()) == {-8, 20, 40}


@pytest.mark.parametrize(("records", "areas"), [(600, 278), (8000, 1000)])
@pytest.mark.parametrize("method", ["cart", "cart-rates"])
def test_many_areas_then_a_ten_level_group(made_up, method, records, areas):
    area = np.random.default_rng(2).integers(areas, size=records)
    release = one(*made_up({"area": area, "group": area % 10}), method, order="area")
    kept = release.area.astype(int) % 10 == release.group.astype(int)
    assert kept.mean() > 0.95


@pytest.mark.parametrize("method", ["cart", "cart-rates"])
def test_a_hundred_variables_keep_a_link_from_first_to_last(made_up, method):
    columns = {
        f"v{n}": x for n, x in enumerate(np.random.default_rng(3).integers(3, size=(99, 600)))
    }
    release = one(*made_up(columns | {"last": columns["v0"]}), method)
    assert release["last"].equals(release.v0)


@pytest.mark.parametrize("order", ["income", "tax"])
@pytest.mark.parametrize("method", ["cart", "cart-rates"])
def test_incomes_keep_their_spike_their_losses_and_their_correlation(made_up, method, order):
    rng = np.random.default_rng(4)
    income = rng.normal(20_000, 15_000, 30_000).round(2) * (rng.random(30_000) < 0.7)
    columns = {"income": income, "tax": (income / 5 + rng.normal(0, 2000, 30_000)).round(2)}
    people, study = made_up(columns, numeric=("income", "tax"))
    release = one(people, study, method, order=order)
    assert release.income.isin(income).all()
    assert release.income.nunique() > 10_000
    assert (release.income == 0).mean() == pytest.approx((income == 0).mean(), abs=0.01)
    assert (release.income < 0).mean() == pytest.approx((income < 0).mean(), abs=0.01)
    assert release.corr().iloc[0, 1] == pytest.approx(people.corr().iloc[0, 1], abs=0.02)


def test_cart_rates_copies_a_two_variable_file_little_more_than_a_resample_does(made_up):
    rng = np.random.default_rng(6)
    columns = {"area": rng.integers(12, size=400)}
    people, study = made_up(columns | {"job": rng.integers(40, size=400)})
    uniques = people.drop_duplicates(keep=False)
    copied = [
        len(uniques.merge(release.drop_duplicates())) / len(uniques)
        for release in releases(people, study, "cart-rates", m=5)
    ]
    assert np.mean(copied) < 1 - np.exp(-1) + 0.05


def test_proper_synthesis_doubles_the_variance_between_draws(made_up):
    people, study = made_up({"ill": [0, 1] * 100})
    for proper, expected in [(False, 0.25 / 200), (True, 0.5 / 200)]:
        with use_workers(1):
            draws = releases(people, study, "cart", m=300, proper=proper)
            assert np.var([(r.ill == 1).mean() for r in draws]) == pytest.approx(expected, rel=0.25)


def test_codes_as_numbers_cannot_split_odd_areas_from_even(made_up):
    area = np.repeat(np.arange(8), 3)
    data = made_up({"area": area, "y": area % 2})
    for as_numbers in (False, True):
        release = one(*data, "cart", rows=500, codes_as_numbers=as_numbers)
        assert (release.area.astype(int) % 2 == release.y.astype(int)).all() != as_numbers


def test_pieces_are_lowered_for_small_files():
    assert [piece_count(records, 100) for records in (50, 1500, 1_116_181)] == [1, 15, 100]


def test_cart_2020_cuts_no_piece_smaller_than_the_papers(town):
    default = METHODS["cart-2020"].maker.pieces
    sizes = (1500, 22_321, 22_322, 1_116_181, 5_000_000)
    assert [piece_count(records, default) for records in sizes] == [1, 1, 2, 100, 100]
    assert one(*town, "cart-2020").equals(one(*town, "cart-2020", pieces=1))
    assert not one(*town, "cart-2020").equals(one(*town, "cart-2020", pieces=5))


def test_pram_changes_only_keys_and_keeps_their_distribution(town):
    people, study = town
    (release,) = releases(people, study, "pram", m=5)
    assert release.hours.equals(people.hours)
    assert (release.age != people.age).mean() == pytest.approx(0.1, abs=0.025)
    assert release.age.mean() == pytest.approx(people.age.mean(), abs=1)


def test_suppression_blanks_one_key_of_each_rare_combination_and_nothing_else(town):
    people, study = town
    keys, release = list(study.keys), one(people, study, "suppression")
    rare = people.groupby(keys).transform("size") < 3
    assert release[keys].isna().sum(axis=1).equals(rare.astype(int))
    assert release.age.isna().any()
    assert_frame_equal(release[~rare], people[~rare])


def test_a_function_is_a_method_and_cannot_harm_the_original(town):
    def shuffle(original, seed):
        original["age"] = np.random.default_rng(seed).permutation(original.age)
        return original.drop(columns="region").astype(object)

    people, study = town
    before = people.copy()
    first, second = releases(people, study, shuffle, m=2)
    assert_frame_equal(people, before)
    assert_frame_equal(first.drop(columns="age"), people.drop(columns="age"))
    assert not first.age.equals(second.age)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("crat", {}, "Did you mean 'cart'"),
        ("cart", {"minleaf": 3}, "Did you mean 'min_leaf'"),
        ("bootstrap", {"cp": 0.1}, "has none"),
        ("cart", {"min_leaf": 0}, "whole number"),
        ("cart", {"min_leaf": 10**30}, "whole number"),
        ("cart", {"pieces": 2.5}, "whole number"),
        ("cart", {"cp": float("nan")}, "from 0 to 1"),
        ("cart", {"proper": "no"}, "true or false"),
        ("cart-rates", {"cp": 0.01}, "prune"),
        ("cart", {"order": ["aeg"]}, "Did you mean 'age'"),
        ("cart", {"order": 3}, "list of variables"),
        ("cart", {"m": 0}, "`m` must"),
        ("cart", {"rows": -1}, "`rows` must"),
        ("cart", {"seed": -1}, "seed must"),
        ("pram", {"rows": 10}, "keep every record"),
        (lambda original, seed: original, {"cp": 0.1}, "takes no settings"),
        (lambda original, seed: None, {}, "must return"),
    ],
)
def test_a_mistake_is_named(town, method, settings, message):
    with pytest.raises(InputError, match=message):
        one(*town, method, **settings)


def test_comparators_need_keys_and_all_methods_need_records(town):
    people, study = town
    with pytest.raises(InputError, match="list `keys`"):
        one(people, replace(study, keys=()), "pram")
    with pytest.raises(InputError, match="no records"):
        one(pd.DataFrame(people[:0]), study, "cart")
