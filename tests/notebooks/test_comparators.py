"""The rules of the chapter on masking, which test_verdict.py runs."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from replication import SEVERITY


@pytest.mark.parametrize(
    ("these", "those", "answer"),
    [([3, 4], [1, 2], True), ([2, 9], [1, 2], False), ([3, np.nan], [1], None), ([3], [], None)],
)
def test_every_comparator_must_be_above_every_rival(rules, these, those, answer):
    assert rules("beyond/comparators").all_above(pd.Series(these), pd.Series(those)) is answer


@pytest.mark.parametrize(
    ("low", "high", "answer"),
    [(0.51, 0.9, True), (0.5, 0.9, None), (0.1, 0.49, False), (np.nan, np.nan, None)],
)
def test_a_score_predicts_only_if_its_interval_excludes_a_half(rules, low, high, answer):
    assert rules("beyond/comparators").predicts(SimpleNamespace(low=low, high=high)) is answer


def test_a_score_can_rank_the_methods_and_still_misjudge_the_analyses(rules):
    rows = pd.DataFrame({"method": [*"aabb"], "analysis": [*"xyxy"], "kind": "counts"})
    rows["severity"] = pd.Series(["No effect", "Moderate", "Moderate", "Severe"], dtype=SEVERITY)
    rows["roe"] = rows["cio_raab"] = rows["pmse_ratio"] = [0.8, 0.9, 0.1, 0.2]
    found = rules("beyond/comparators").agreement(rows, "analysis")
    assert found["Which analysis?", "tables", "ROE"].share == 0
    assert found["Which method?", "tables", "ROE"].share == 1
    assert found["Which method?", "regressions", "CIO"].pairs == 0
