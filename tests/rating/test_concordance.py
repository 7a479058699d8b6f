import numpy as np
import pandas as pd
import pytest
from scipy.stats import somersd

from replication.rating.concordance import concordance
from replication.rating.severity import RATINGS


def exhibits(rng, papers=9, each=4, signal=0.0, clustering=0.0):
    """Scores and harms that share a paper's own level, and are linked only by `signal`."""
    paper = np.repeat(np.arange(papers), each)
    score, harm = rng.normal(size=(2, papers))[:, paper] * clustering + rng.normal(
        size=(2, len(paper))
    )
    rank = np.digitize(harm - signal * score, [-0.7, 0.7])
    rows = {"paper": paper, "method": "cart", "score": score.round(1), "rank": rank}
    return pd.DataFrame(rows).assign(severity=np.array(RATINGS)[rank])


@pytest.mark.parametrize("seed", range(3))
def test_the_share_is_somers_d_rescaled(seed):
    rows = exhibits(np.random.default_rng(seed), signal=1)
    expected = (1 - somersd(rows["rank"], rows.score).statistic) / 2
    assert concordance(rows, "score", "paper", "method").share == pytest.approx(expected)


def test_the_interval_keeps_its_level_when_exhibits_cluster_by_paper():
    rng, alarms = np.random.default_rng(1), []
    for _ in range(200):
        rows = exhibits(rng, clustering=2).assign(exhibit=range(36))
        found = [concordance(rows, "score", unit, "method") for unit in ("paper", "exhibit")]
        alarms.append([result.low > 0.5 or result.high < 0.5 for result in found])
    by_paper, ignoring_papers = np.mean(alarms, axis=0)
    assert by_paper < 0.08 < 0.15 < ignoring_papers


def test_a_real_link_is_found():
    rows = exhibits(np.random.default_rng(0), signal=1.5)
    assert concordance(rows, "score", "paper", "method").reading == "better than chance"
    rows["score"] *= -1
    assert concordance(rows, "score", "paper", "method").reading == "worse than chance"


def test_pairs_stay_within_a_stratum_and_skip_what_is_unrated_or_unscored():
    rows = pd.DataFrame(
        {
            "method": ["a", "a", "a", "a", "b", "b"],
            "severity": ["No effect", "Severe", "Not rated", "Moderate", "No effect", "Severe"],
            "score": [0.9, 0.8, 1.0, np.nan, 0.1, 0.1],
            "paper": [1, 2, 1, 2, 1, 2],
        }
    )
    found = concordance(rows, "score", "paper", "method")
    assert (found.share, found.pairs, found.reading) == (0.75, 2, "too little to judge")


def test_equal_ratings_or_no_rows_give_no_pairs():
    rows = exhibits(np.random.default_rng(0)).assign(severity="Severe")
    for part in rows, rows[:0]:
        assert concordance(part, "score", "paper", "method").pairs == 0
