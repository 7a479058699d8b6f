"""On real censuses: `cart` is synthpop's, and `cart-rates` keeps more at no more risk."""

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


def test_cart_rates_beats_synthpop_on_utility_and_risk(scores, oracle):
    ours, synthpop = scores("ons2011", "cart-rates"), oracle("synthpop-ons2011").mean()
    assert min(ours.table_cio, ours.small_groups) >= 0.77
    assert ours.cio >= synthpop.cio
    assert ours.roc_two_way >= synthpop.roc_two_way
    assert ours.tcap <= synthpop.tcap
    assert ours.replicated_uniques <= synthpop.replicated_uniques


def test_cart_rates_closes_the_gap_to_resampling_on_another_census(scores):
    cart, ours, noise = (scores("acs", method) for method in ("cart", "cart-rates", "bootstrap"))
    assert (ours.table_cio - cart.table_cio) / (noise.table_cio - cart.table_cio) >= 0.75
    assert ours.tcap <= cart.tcap
    assert ours.replicated_uniques <= cart.replicated_uniques
