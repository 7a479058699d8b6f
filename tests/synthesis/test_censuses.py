"""On a real census, `cart` is synthpop's."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from replication.scoring import score_release
from replication.scoring.utility import as_in_2023
from replication.synthesis.methods import releases


def table_cio(people, release, study):
    """The mean interval overlap of the cells of the study's tables, by Raab's variance."""
    means = []
    for spec in study.tables:
        a, b = (pd.crosstab([d[r] for r in spec.rows], d[spec.column]) for d in (people, release))
        b = b.reindex_like(a).fillna(0)
        p, q = a.div(a.sum(axis=1), axis=0), b.div(b.sum(axis=1), axis=0)
        g = 1.96 * (p * (1 - p)).div(a.sum(axis=1), axis=0) ** 0.5
        h = 1.96 * (2 * q * (1 - q)).div(b.sum(axis=1), axis=0) ** 0.5
        shared = np.minimum(p + g, q + h) - np.maximum(p - g, q - h)
        overlap = ((shared / (2 * g) + shared / (2 * h)) / 2).clip(lower=0).fillna(0)
        means.append(overlap[(a >= 5) & (p < 1)].mean(axis=None))
    return np.mean(means)


@pytest.fixture(scope="module")
def scores(census):
    @cache
    def mean_of_five(name, method):
        people, study = census(name)
        made = list(releases(people, study, method, m=5))
        scored = pd.DataFrame([as_in_2023(score_release(people, each, study)) for each in made])
        scored["table_cio"] = [table_cio(people, each, study) for each in made]
        return scored.mean(numeric_only=True)

    return mean_of_five


@pytest.mark.parametrize(
    ("measure", "tolerance"),
    [
        ("tcap", 0.02),
        ("roc_two_way", 0.02),
        ("utility", 0.02),
        ("table_cio", 0.03),
        ("replicated_uniques", 0.005),
    ],
)
def test_cart_matches_synthpop(scores, oracle, measure, tolerance):
    expected = oracle("synthpop-ons2011")[measure].mean()
    assert scores("ons2011", "cart")[measure] == pytest.approx(expected, abs=tolerance)
