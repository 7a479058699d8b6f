"""The chapters that go beyond the papers: their rules on known answers, and whole small runs."""

import numpy as np
import pandas as pd
import pytest

from replication.synthesis.cart import piece_count

SAME, DIFFERENT = "Same commonest answer", "Different commonest answer"
SMALL, LARGER = "Under 1% of the file", "Larger"
STUDY = """
title = "Toy"
variables = ["group", "ill", "town"]
keys = ["town", "group"]
targets = ["ill"]

[[tables]]
rows = ["group"]
column = "ill"
"""


@pytest.fixture(scope="module")
def why(rules):
    return rules("beyond/why_lost")


def toy(folder, rows, rates):
    """Groups with these rates of illness, in towns that have nothing to do with either."""
    rng = np.random.default_rng(0)
    group = np.arange(rows) % len(rates)
    ill = np.where(rng.random(rows) < np.array(rates)[group], "yes", "no")
    people = pd.DataFrame({"group": group, "ill": ill, "town": rng.integers(40, size=rows)})
    people.to_csv(folder / "people.csv", index=False)
    (folder / "study.toml").write_text(STUDY, encoding="utf-8")
    return {"data": str(folder / "people.csv"), "study": str(folder / "study.toml")}


@pytest.mark.parametrize("records", [50, 750, 22_321, 22_322, 40_000, 1_116_181, 2_000_000])
@pytest.mark.parametrize("asked", [0, 10])
def test_the_table_of_pieces_is_what_cart_does(why, records, asked):
    assert why.cut(records, asked) == piece_count(records, asked)


def effects(why, unpruned, other, base=(0.5, 0.5)):
    holds = {why.BASE: base, "No pruning": unpruned, "Other": other}
    return why.effects_of(
        pd.concat({name: pd.Series(each) for name, each in holds.items()}).droplevel(1)
    )


@pytest.mark.parametrize(
    ("holds", "effect"),
    [
        ((0.6, 0.6), "helps"),
        ((0.4, 0.4), "harms"),
        ((0.54, 0.54), "unclear"),
        ((0.54, 0.66), "unclear"),
        ((0.56, 0.64), "helps"),
        ((0.6,), "helps"),
        ((np.nan, np.nan), "unclear"),
    ],
)
def test_a_change_must_beat_five_points_and_two_standard_errors(why, holds, effect):
    assert effects(why, holds, (0.5, 0.5)).effect["No pruning"] == effect


def test_the_error_of_a_gain_counts_the_protocols_noise_too(why):
    found = effects(why, (0.56, 0.64), (0.7, 0.7), base=(0.47, 0.53))
    assert list(found.index) == ["Other", "No pruning"]
    assert found.gain.tolist() == pytest.approx([0.2, 0.1])
    assert found["standard error"].tolist() == pytest.approx([0.03, 0.05])


@pytest.mark.parametrize(
    ("unpruned", "other", "best"),
    [(0.8, 0.7, True), (0.8, 0.8, None), (0.7, 0.8, False), (0.5, 0.8, False), (0.52, 0.2, None)],
)
def test_no_pruning_is_best_only_if_something_helps(why, unpruned, other, best):
    assert why.no_pruning_is_best(effects(why, [unpruned] * 2, [other] * 2)) is best


def test_changes_within_noise_of_each_other_are_not_ranked(why):
    found = effects(why, (0.76, 0.84), (0.7, 0.78))
    assert (why.leaders(found), why.no_pruning_is_best(found)) == (["No pruning", "Other"], None)


def test_a_two_way_table_counts_blanks_last(why):
    people = pd.DataFrame({"x": [*"aab", None], "y": ["u", None, "u", "u"]}, dtype="category")
    assert why.cross(people, ("x", "y")).tolist() == [[1, 1], [1, 0], [1, 0]]


def test_a_difference_is_retained_in_proportion_to_its_gap(why):
    original, halved = [[950, 50], [700, 300]], [[900, 100], [775, 225]]
    flattened, turned = [[825, 175]] * 2, original[::-1]
    found = list(why.differences(np.array([original, halved, flattened, turned])))
    assert [row[:2] for row in found] == [(LARGER, SAME)] * 2
    assert np.array([row[2:] for row in found]) == pytest.approx(np.array([[0.5, 0, -1]] * 2))


@pytest.mark.parametrize(
    ("group", "kinds"),
    [
        ([12, 38, 0], [(SMALL, DIFFERENT)]),
        ([30, 20, 0], [(SMALL, SAME)]),
        ([40, 5, 5], []),
        ([0, 9, 0], []),
    ],
)
def test_a_small_group_needs_four_standard_errors_and_ten_people(why, group, kinds):
    table = [group, [9000, 500, 500]]
    found = why.differences(np.array([table, table]))
    assert [row[:2] for row in found if row[0] == SMALL] == kinds


def test_failures_are_given_as_a_share_and_a_number(why):
    index = pd.Index([SAME] * 4, name="kind")
    failed = pd.DataFrame({"pruned": [True, True, True, False]}, index)
    assert why.failing(failed, "kind").loc[SAME].tolist() == [0.75, 4]


@pytest.mark.parametrize(
    ("same", "different", "n", "harm"),
    [
        (0.5, 0.25, 20, "as predicted"),
        (0.5, 0.26, 20, "general"),
        (0.04, -0.1, 20, "slight"),
        (0.5, 0, 19, None),
        (0.5, 0, np.nan, None),
    ],
)
def test_pruning_must_harm_the_first_kind_twice_as_much(why, same, different, n, harm):
    pruned = 0.25 + np.array([same, different])
    by_kind = pd.DataFrame(
        {"pruned": pruned, "unpruned": 0.25, "differences": [99, n]}, [SAME, DIFFERENT]
    )
    assert why.harm_of_pruning(by_kind) == harm


@pytest.mark.parametrize(
    ("unpruned", "resampled", "n", "suffer"),
    [
        ([0.3, 0.1], [0.1, 0], 20, True),
        ([0.3, 0.1], [0.1, 0], 19, False),
        ([0.3, 0.1], [0.3, 0], 20, False),
        ([0.3, 0.2], [0.1, 0], 20, False),
    ],
)
def test_small_groups_must_suffer_beyond_noise_and_the_rest(why, unpruned, resampled, n, suffer):
    by_size = pd.DataFrame(
        {"unpruned": unpruned, "resampled": resampled, "differences": n}, [SMALL, LARGER]
    )
    assert why.small_groups_suffer(by_size) is suffer


def test_pooling_removes_noise_but_not_bias(why):
    retention = pd.DataFrame([[0, 2, 1], [0.1, 0.1, 0.1]], columns=[1, 2, 3])
    changes = "changes in emphasis"
    assert [list(why.pooled_fates(retention, k)[::2]) for k in (1, 2, 3)] == [
        ["lost", changes, "holds"],
        ["holds", "holds", changes],
        ["holds"] * 3,
    ]
    assert set(why.pooled_fates(retention, 3)[1::2]) == {"lost"}


def test_rates_and_their_coverage(why):
    rate, variance = why.rates(pd.DataFrame({"group": [0] * 4 + [1], "ill": [1, 0, 0, 0, 1]}))
    assert (rate.tolist(), variance.tolist()) == ([0.25, 1], [0.25 * 0.75 / 4, 0])
    assert why.covers(why.TRUTH + np.repeat([0.019, -0.02], [15, 5]), 0.01**2) == 0.75


@pytest.mark.parametrize(
    ("share", "chance", "words"),
    [
        (0.92, 0.01, "too seldom"),
        (0.98, 0.01, "too often"),
        (0.935, 0.01, "about"),
        (0.92, 0.04, "about"),
    ],
)
def test_coverage_is_off_beyond_two_points_and_chance(why, share, chance, words):
    assert why.how_often(share, chance).startswith(words)


def test_why_lost_finds_that_pruning_loses_a_difference_in_rates(run, tmp_path):
    files = toy(tmp_path, 12_000, [0.05, 0.2])
    made = run("beyond/why_lost", tmp_path, **files, people_used=6000, draws=2, m=2, trials=4)
    holds = made.results["why_lost"].set_index("setting").holds
    assert holds["Today's defaults"] == 0
    assert holds["No pruning"] == holds["Resampled records"] == 1
    assert made.results["conclusions"].outcome.tolist() == ["undecided", "undecided"]
    assert "no single change to the 2020 protocol is clearly the best" in made.verdict
    assert "rises with “no pruning” (100%) and “order reversed” (100%)" in made.verdict
    raab = made.results["coverage"].set_index("synthesis").raab
    assert raab["Pruned, not proper"] < 0.2 < 0.8 <= raab["Not pruned, not proper"]


@pytest.mark.parametrize(
    ("error", "noise", "close"),
    [(-0.01, 0, True), (-0.02, 0.005, False), (0.02, 0.015, None), (np.nan, np.nan, None)],
)
def test_the_formula_is_judged_from_one_per_cent(rules, error, noise, close):
    errors = pd.Series({0.001: 0.5, 0.01: error})
    largest, found = rules("beyond/risk_curve").agreement(errors, noise, 0.01)
    assert found is close
    assert largest == pytest.approx(abs(error), nan_ok=True)


@pytest.mark.parametrize(
    ("left", "effect"),
    [(0.5, "halve"), (0.51, "reduce but do not halve"), (1, "do not reduce"), (np.nan, None)],
)
def test_the_correction_must_halve_the_bias(rules, left, effect):
    assert rules("beyond/trusting_b").correction(left) == effect


def test_biases_of_opposite_signs_do_not_cancel(rules):
    chapter = rules("beyond/trusting_b")
    worst = pd.DataFrame({"way": "As in B", "bias": [0.25, -0.75]})
    decisions = pd.DataFrame({"way": "As in B", "right": 0.25, "chosen": [0, 0.25, 0.375, 1]})
    summary = chapter.compare(worst, decisions)
    assert summary.loc["As in B"].tolist() == [0.5, 0.75, 0.5, 1.25, 0.25]
    assert [chapter.trusted(summary, margin) for margin in (0.5, 0.49)] == [True, False]


@pytest.mark.parametrize(
    ("notebook", "parameters", "words"),
    [
        ("why_lost", {"draws": 1, "m": 2, "trials": 1}, "support no finding"),
        ("risk_curve", {"samples": 2, "fractions": [0.01], "draws": 1}, "too few, or too small"),
        ("trusting_b", {"repeats": 1}, "cannot say"),
    ],
)
def test_thirty_people_decide_nothing(run, tmp_path, notebook, parameters, words):
    made = run(f"beyond/{notebook}", tmp_path, **toy(tmp_path, 30, [0.5, 0.5]), **parameters)
    assert words in made.verdict
    assert set(made.results["conclusions"].outcome) == {"undecided"}


def test_trusting_b_leaves_out_a_source_that_is_too_small(run, tmp_path):
    files = toy(tmp_path, 600, [0.05, 0.6])
    made = run("beyond/trusting_b", tmp_path, **files, repeats=1, sources=[0.01, 0.5])
    assert made.results["source_samples"].source.tolist() == ["from_50pct"] * 3
    assert "too few records to synthesise from" in made.words
