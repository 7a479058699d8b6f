"""On a real census, `cart` is synthpop's."""

from functools import cache

import pandas as pd
import pytest

from replication.estimation.study_tables import table_cio
from replication.scoring import score_release
from replication.scoring.utility import as_in_2023
from replication.synthesis.methods import releases


@pytest.fixture(scope="module")
def scores(census):
    @cache
    def mean_of_five(name, method):
        people, study = census(name)
        made = list(releases(people, study, method, m=5))
        scored = pd.DataFrame([as_in_2023(score_release(people, each, study)) for each in made])
        return scored.join(table_cio(people, made, study)).mean(numeric_only=True)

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
