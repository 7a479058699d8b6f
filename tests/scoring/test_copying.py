import numpy as np
import pandas as pd
import pytest

import replication
from replication.scoring import cart_copies, score_copying
from replication.scoring.copying import Copies, Held, call_out
from replication.study import Study
from replication.synthesis.methods import releases

NARROW = ("age", "sex", "region", "tenure", "ill")
FILES = [(300, NARROW), (2000, NARROW), (2000, (*NARROW, "income"))]


def survey(rows, variables, seed=0):
    random = np.random.default_rng(seed)
    age = random.integers(18, 80, rows)
    people = pd.DataFrame(
        {
            "age": age,
            "sex": random.choice(["f", "m"], rows),
            "region": random.choice(list("nesw"), rows),
            "tenure": random.choice(["own", "rent", "tied"], rows),
            "ill": np.where(random.random(rows) < age / 120, "yes", "no"),
            "income": random.lognormal(9 + age / 60, 0.6).round(2),
        }
    )
    study = Study("Survey", variables, numeric=tuple({"age", "income"} & {*variables}))
    return replication.read(people, study), study


def copying(people, release, study):
    return score_copying(people, release, study, cart_copies(people, study, len(release)))


@pytest.mark.parametrize("seed", range(3))
def test_near_copies_match_a_comparison_of_every_pair_of_records(seed):
    variables = (*NARROW, "income")
    (people, study), (release, _) = survey(400, variables, seed), survey(250, variables, seed + 9)
    people = pd.concat([people, people[:50]], ignore_index=True)
    release["age"] = people.age.sample(250, random_state=seed).to_numpy()
    release["income"] = people.income.sample(250, random_state=seed + 1).to_numpy()

    def banded(frame):
        edges = {name: people[name].quantile(np.arange(1, 20) / 20) for name in study.numeric}
        cut = {n: pd.cut(frame[n], [-np.inf, *edges[n], np.inf], labels=False) for n in edges}
        return frame.assign(**cut).to_numpy()

    differences = (banded(people.drop_duplicates(keep=False))[:, None] != banded(release)).sum(2)
    expected = (differences.min(axis=1) <= 1).mean()
    assert 0.1 < expected < 0.9
    assert copying(people, release, study)["near_copies"] == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "variables"), FILES)
def test_a_copy_with_any_one_column_changed_is_called_out(rows, variables):
    people, study = survey(rows, variables)
    for name in variables:
        release = people.assign(**{name: people[name].sample(frac=1, random_state=1).array})
        scores = copying(people, release, study)
        assert scores["near_copies"] == 1
        assert f"{name} is left out" in scores["called_out"]


@pytest.mark.parametrize(("others", "digits"), [(5, 0), (5, -3), (2, 0), (2, -2)])
def test_a_rounded_copy_is_called_out(others, digits):
    people, study = survey(2000, (*NARROW[:others], "income"))
    assert copying(people, people.round({"income": digits}), study)["called_out"]


def test_a_small_sample_of_real_records_is_called_out():
    people, study = survey(2000, (*NARROW, "income"))
    assert copying(people, people[:200], study)["called_out"]


@pytest.mark.parametrize("method", ["cart", "cart-rates"])
@pytest.mark.parametrize(("rows", "variables"), [(30, NARROW), (200, NARROW[:3]), *FILES])
def test_synthesisers_are_not_called_out_by_chance_at_any_size(method, rows, variables):
    people, study = survey(rows, variables)
    for size in (rows, 5 * rows):
        by_cart = cart_copies(people, study, size)
        for release in releases(people, study, method, m=4, rows=size, seed=1):
            assert score_copying(people, release, study, by_cart)["called_out"] is None


@pytest.mark.parametrize("name", ["acs", "ons2011"])
def test_on_a_census_only_the_resample_is_called_out(census, name):
    people, study = census(name)
    people = people[::10].reset_index(drop=True)
    for method in ("cart", "cart-rates", "bootstrap"):
        (release,) = releases(people, study, method, seed=1)
        assert bool(copying(people, release, study)["called_out"]) == (method == "bootstrap")


@pytest.mark.parametrize(
    ("held", "by_cart", "out_of", "called"),
    [
        (210, 100, 1000, True),
        (200, 100, 1000, False),
        (910, 500, 1000, True),
        (890, 500, 1000, False),
        (5, 0, 1000, False),
        (0, 0, 0, False),
    ],
)
def test_far_above_is_twice_or_a_wide_gap_and_beyond_chance(held, by_cart, out_of, called):
    found, chance = (Copies(Held(count, out_of), {}, {}) for count in (held, by_cart))
    assert bool(call_out(found, chance, Study("None", ()))) == called
