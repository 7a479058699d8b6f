"""On simulated truth, `cart-rates` keeps real structure and copies less noise than a resample."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from replication.synthesis.methods import releases
from replication.workers import use_workers


@pytest.fixture(autouse=True)
def one_worker():
    with use_workers(1):
        yield


def drawn(data, method="cart-rates", m=1, **settings):
    made = releases(*data, method, m=m, **settings)
    return pd.concat(made, ignore_index=True).astype(float)


def distractions(rng, size, count=10):
    """Strong causes, which use up a tree's records, and their summed effect."""
    causes = rng.integers(2, size=(count, size))
    return {f"cause{n}": cause for n, cause in enumerate(causes)}, causes.sum(axis=0) - count / 2


def difference_in_differences(frame):
    return frame.groupby(["a", "b"]).y.mean() @ np.array([1, -1, -1, 1])


@pytest.mark.parametrize("numeric", [(), ("a", "b")])
def test_an_interaction_with_no_main_effect_is_kept(made_up, numeric):
    rng = np.random.default_rng(1)
    columns, effect = distractions(rng, 20_000, 14)
    a, b = rng.integers(2, size=(2, 20_000))
    y = rng.random(20_000) < 0.45 + 0.06 * effect + 0.1 * (a ^ b)
    if numeric:
        a, b = (50 * x + rng.integers(50, size=20_000) for x in (a, b))
    data = made_up(columns | {"a": a, "b": b, "y": y.astype(int)}, numeric=numeric)

    def size(frame):
        halves = {name: frame[name] >= 50 for name in numeric}
        return difference_in_differences(frame.assign(**halves))

    original, order = size(data[0].astype(float)), list(data[0])
    assert size(drawn(data, m=3, order=order)) == pytest.approx(original, rel=0.2)
    assert size(drawn(data, m=3, order=order, raked=False)) / original < 0.6


def test_a_small_groups_rate_that_the_trees_miss_is_restored(made_up):
    rng = np.random.default_rng(7)
    columns, effect = distractions(rng, 30_000)
    small = rng.random(30_000) < 0.01
    ill = rng.random(30_000) < 0.3 + 0.05 * effect + 0.2 * small
    data = made_up(columns | {"small": small.astype(int), "ill": ill.astype(int)})
    for raked in (True, False):
        release = drawn(data, m=5, raked=raked)
        assert (abs(release.ill[release.small == 1].mean() - ill[small].mean()) < 0.04) == raked


def test_intervals_cover_a_weak_effect_and_a_difference_in_differences(made_up):
    rng, size, m = np.random.default_rng(2), 2000, 3
    errors = []
    for seed in range(25):
        columns, effect = distractions(rng, size, 6)
        a, b = rng.integers(2, size=(2, size)) - 0.5
        y = 0.5 * effect + 0.15 * a + 0.4 * a * b + rng.normal(size=size)
        data = made_up(columns | {"a": a > 0, "b": b > 0, "y": y}, numeric=("y",))
        release = pd.concat(releases(*data, "cart-rates", m=m, seed=seed))
        means = release.groupby(["a", "b"]).y.mean().to_numpy()
        found = np.array([[-0.5, -0.5, 0.5, 0.5], [1, -1, -1, 1]]) @ means
        error = np.array([2, 4]) * release.y.std() * np.sqrt((1 + 1 / m) / size)
        errors.append((found - [0.15, 0.4]) / error)
    assert (np.abs(errors) < 1.96).mean() >= 0.88
    assert np.abs(np.mean(errors, axis=0)).max() < 0.75


def test_noise_is_copied_less_than_by_a_resample(made_up):
    columns = dict(
        zip("abcdefgh", np.random.default_rng(3).integers(10, size=(8, 2000)), strict=True)
    )
    data = made_up(columns)

    def tables(frame):
        cells = [(10 * frame[a] + frame[b]).astype(int) for a, b in combinations(columns, 2)]
        return np.concatenate([np.bincount(each, minlength=100) for each in cells])

    def copied(method):
        """The slope of a release's cells on the original's, which differ by chance alone."""
        release = drawn(data, method, m=5)
        return np.polyfit(tables(data[0].astype(int)), tables(release) / 5, 1)[0]

    assert copied("cart-rates") < 0.9 * copied("bootstrap")
    # A resample gives a count of 20 exactly this often.
    exact = [tables(drawn(data, seed=seed)) == tables(data[0].astype(int)) for seed in range(3)]
    assert np.mean(exact) < 1 / np.sqrt(2 * np.pi * 20)


def test_releases_vary_as_samples_do(made_up):
    rng = np.random.default_rng(4)
    group = rng.integers(2, size=400)
    data = made_up({"group": group, "ill": (rng.random(400) < 0.3 + 0.4 * group).astype(int)})
    both = [((r.group == 1) & (r.ill == 1)).sum() for r in releases(*data, "cart-rates", m=200)]
    share = ((data[0].group == 1) & (data[0].ill == 1)).mean()
    assert np.var(both) == pytest.approx(400 * share * (1 - share), rel=0.3)


@pytest.mark.parametrize("order", ["age", "job"])
def test_no_child_works_in_a_file_of_many_variables(made_up, order):
    rng = np.random.default_rng(5)
    columns, effect = distractions(rng, 5000, 6)
    age = rng.integers(90, size=5000)
    job = np.where(age < 16, 0, 1 + rng.binomial(8, 0.5 + effect / 8))
    data = made_up(columns | {"age": age, "job": job}, numeric=("age",))
    release = drawn(data, m=3, order=order)
    assert (release.job == 0).equals(release.age < 16)
