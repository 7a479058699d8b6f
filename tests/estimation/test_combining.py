import numpy as np
import pytest

from replication.estimation.combining import pool


def test_equations_1_to_6_on_a_worked_example():
    pooled = pool([[1, 1], [2, 1.1], [3, 1.2]], [[0.5, 1], [0.5, 2], [0.5, 3]])
    assert pooled.estimate == pytest.approx([2, 1.1])
    assert pooled.between == pytest.approx([1, 0.01])
    assert pooled.raghunathan == pytest.approx([4 / 3 - 0.5, 0.04 / 3 - 2])
    assert pooled.reiter == pytest.approx([4 / 3 - 0.5, 2])
    assert pooled.raab == pytest.approx([0.5 * 4 / 3, 2 * 4 / 3])
    assert list(pooled.fell_back) == [False, True]


def test_one_release_of_twice_the_size_has_three_times_the_variance():
    assert pool([0.4], [0.01], size_ratio=2).raab == pytest.approx(0.03)
    assert pool([0.4], [0.01], size_ratio=2, proper=True).raab == pytest.approx(0.05)


def test_a_release_without_an_estimate_is_left_out_of_that_estimate_only():
    pooled = pool([[1, 1, np.nan], [3, np.nan, np.nan]], np.ones((2, 3)))
    assert list(pooled.m) == [2, 1, 0]
    assert pooled.estimate == pytest.approx([2, 1, np.nan], nan_ok=True)
    assert pooled.raab == pytest.approx([1.5, 2, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("m", "k", "proper"), [(1, 500, False), (10, 500, False), (5, 1500, False), (5, 200, True)]
)
def test_raab_intervals_cover_95_per_cent_under_a_correct_synthesiser(m, k, proper):
    random, n, truth, trials = np.random.default_rng(1), 500, 0.3, 20_000
    fitted = np.broadcast_to(random.binomial(n, truth, trials) / n, (m, trials))
    if proper:
        fitted = random.binomial(n, fitted) / n
    released = random.binomial(k, fitted) / k
    pooled = pool(released, released * (1 - released) / k, k / n, proper)
    covered = np.abs(pooled.estimate - truth) <= 1.96 * np.sqrt(pooled.raab)
    assert covered.mean() == pytest.approx(0.95, abs=0.01)
