"""The chapter that rates a study's own tables, on data whose answers are known."""

import pandas as pd
import pytest

from replication import SEVERITY

RARE = "Zzyzx"
VARIABLES = 'format = 1\ntitle = "Toy"\nvariables = ["group", "ill", "age", "town"]\n'
RISK = 'keys = ["town", "age", "group"]\ntargets = ["ill"]\n'
TABLE = '[[tables]]\nname = "Illness <b>by</b> group"\nrows = ["group"]\ncolumn = "ill"\n'
STATED = (
    f'[[tables.findings]]\nsentence = "{RARE} people are ill more often."\n'
    f'columns = ["yes"]\nhigher = ["{RARE}"]\n'
    '[[tables.findings]]\nsentence = "Bs are ill more often."\ncolumns = ["yes"]\n'
    'higher = ["b"]\nlower = ["a"]\n'
)


@pytest.fixture(scope="module")
def own(run, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    given = toy(folder, 3000, VARIABLES + RISK + TABLE + STATED)
    given["synthetic"] = [str(folder / "shuffle.csv"), str(folder / "copy.csv")]
    return run("own_analyses", folder, methods=["cart-rates", "bootstrap", "pram"], **given)


def test_cart_flattens_the_toys_rates_and_cart_rates_loses_fewer_findings(own):
    outcomes = own.results["conclusions"].outcome.tolist()
    assert outcomes == ["holds", "holds", "fails", "undecided"]


def test_a_hidden_finding_is_counted_and_never_named(own):
    assert "2 findings in them, 2 of which the study file states" in own.words
    assert "1 would reveal small cells" in own.words
    saved = [frame.to_csv() for frame in (own.results | own.tables).values()]
    assert RARE not in own.words + "".join(saved)


def test_fifty_rows_and_no_keys_are_not_rated(run, toy, tmp_path):
    given = toy(tmp_path, 50, VARIABLES + TABLE) | {"synthetic": [str(tmp_path / "shuffle.csv")]}
    analyses = run("own_analyses", tmp_path, **given)
    assert "Not rated" in analyses.verdict
    assert "the study names no keys" in analyses.words
    assert set(analyses.results["conclusions"].outcome) == {"undecided"}


def test_tables_named_4_10_and_4_1_stay_apart(run, toy, tmp_path):
    tables = [TABLE.replace("Illness <b>by</b> group", name) for name in ("4.10", "4.1")]
    given = toy(tmp_path, 600, VARIABLES + "".join(tables)) | {"m": 1}
    analyses = run("own_analyses", tmp_path, methods=[], **given)
    for table in "ratings", "releases", "findings":
        assert list(analyses.results[table].exhibit.unique()) == ["4.10", "4.1"]
    assert "### 4\\.10" in analyses.words
    assert "no pooled rating" in analyses.verdict


@pytest.mark.parametrize(
    ("outcomes", "truth"),
    [([], None), ([True, False], None), ([True, True], True), ([False], False)],
)
def test_a_claim_is_decided_only_if_the_carts_agree(rules, outcomes, truth):
    assert rules("own_analyses").agreed(pd.Series(outcomes, dtype=bool)) is truth


def test_cart_rates_must_lose_strictly_fewer_and_something_must_be_lost(rules):
    fewer, carts = rules("own_analyses").rates_lose_fewer, ["cart", "cart-2020"]
    lost = pd.Series({"cart": 1, "cart-2020": 2, "cart-rates": 1})
    assert fewer(lost, carts).tolist() == [False, True]
    assert fewer(0 * lost, carts).empty
    assert fewer(lost[carts], carts).empty


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([("Severe", "Moderate"), ("Not rated", "Not rated")], (1, 1, 0, [True])),
        ([("Severe", "Moderate"), ("No effect", "Severe")], (2, 1, 1, [False])),
        ([("No effect", "No effect")], (1, 0, 0, [])),
    ],
)
def test_pooling_helps_if_more_ratings_improve_than_worsen(rules, pairs, expected):
    wide = pd.DataFrame(pairs, columns=["single", "multiple"]).reset_index(names="exhibit")
    ratings = wide.melt("exhibit", var_name="imputation", value_name="severity")
    ratings = ratings.assign(method="cart").astype({"severity": SEVERITY})
    *counts, helps = rules("own_analyses").pooling(ratings)
    assert (*counts, helps.tolist()) == expected


def test_each_half_needs_three_findings_and_one_must_fail(rules):
    own = rules("own_analyses")
    sized = pd.DataFrame({"finding": range(6), "group_size": range(6), "fate": "holds"})
    sized = sized.assign(exhibit="Table", method="cart")
    assert own.smaller_fare_worse(own.holding_by_half(sized, 3)).empty
    sized.loc[0, "fate"] = "lost"
    halves = own.holding_by_half(sized, 3)
    assert halves.loc["cart"].to_dict() == {"smaller": 2 / 3, "larger": 1}
    assert own.smaller_fare_worse(halves).tolist() == [True]
    assert own.holding_by_half(pd.concat([sized, sized]), 2).empty
