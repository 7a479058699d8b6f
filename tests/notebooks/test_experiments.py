"""The rules that decide the experiments' conclusions, on results whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from replication.chapters.experiments import largest_gap


def gap(*biases, error=0.001):
    results = pd.DataFrame({"tcap_bias": biases, "tcap_bias_se": error})
    return largest_gap(results.assign(population="synthetic", fraction=0.5), "tcap", 0.02)


@pytest.mark.parametrize(
    ("biases", "alike"),
    [((0.01, -0.02), True), ((0.01, 0.05), False), ((0.0205, 0.05), False), ((0, 0.0205), None)],
)
def test_a_needs_every_measure_to_be_similar(rules, biases, alike):
    assert rules("experiments/a").alike([gap(bias) for bias in biases]) is alike


@pytest.mark.parametrize(
    ("biases", "overstated"),
    [
        ((0.1, 0.01, 0.01, -0.01), True),
        ((0.1, 0.01, -0.01, -0.01), False),
        ((-0.1, 0.01, 0.01, 0.01), False),
        ((0.01, 0.01, 0.01, 0.01), False),
        ((0.0205, 0.01, 0.01, 0.01), None),
        ((np.nan,), None),
    ],
)
def test_b_needs_a_large_upward_bias_and_most_of_the_others_upward(rules, biases, overstated):
    assert rules("experiments/b").overstated(gap(*biases)) == overstated


@pytest.mark.parametrize(
    ("kept", "dropped", "effect"),
    [
        (0.09, 0.1, "makes little difference to"),
        (-0.1, 0.1, "makes little difference to"),
        (0.05, -0.1, "reduces"),
        (0.15, 0.1, "increases"),
        (np.nan, 0.1, None),
    ],
)
def test_b2_compares_the_sizes_of_the_largest_biases(rules, kept, dropped, effect):
    assert rules("experiments/b2").effect_on_bias(kept, dropped, 0.02) == effect


def test_b2_keeps_the_sample_and_the_size(rules):
    sample, synthetic = pd.DataFrame({"x": [1, 2]}), pd.DataFrame({"x": [5, 6, 7, 8]})
    assert rules("experiments/b2").top_up(sample, synthetic).x.tolist() == [1, 2, 7, 8]
