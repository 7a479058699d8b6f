from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import replication
from replication.errors import InputError
from replication.scoring import sample_risk, score_row, split
from replication.scoring.accuracy import exact_cells, holding
from replication.scoring.holdout import check_holdout, score_holdout
from replication.scoring.report import score_report
from replication.scoring.splits import compare
from replication.study import Study

STUDY = Study(
    "Village",
    ("area", "age", "job", "sex", "owner", "street"),
    numeric=("age",),
    keys=("area", "age", "sex", "job"),
    targets=("owner",),
    missing={"age": (-8,)},
)


def village(seed, rows=1500, interaction=3.0):
    """Blanks in both kinds of variable, a missing code, and a variable of many categories."""
    random = np.random.default_rng(seed)
    area, sex = random.choice(3, rows, p=[0.5, 0.3, 0.2]), (random.random(rows) < 0.4).astype(int)
    age = random.integers(18, 50, rows).astype(float)
    odds = np.exp(age / 12 - 3.5 + interaction * (area == 1) * sex)
    owner = (random.random(rows) < odds / (1 + odds)).astype(int)
    job = np.where(random.random(rows) < 0.3, area, random.choice([0, 1, 2, -1], rows))
    age[random.random(rows) < 0.04] = np.nan
    age[random.random(rows) < 0.04] = -8
    return pd.DataFrame(
        {
            "area": pd.Categorical(area, range(3)),
            "age": age,
            "job": pd.Categorical.from_codes(job, range(3)),
            "sex": pd.Categorical(sex, range(2)),
            "owner": pd.Categorical(owner, range(2)),
            "street": pd.Categorical(random.integers(0, 90, rows), range(90)),
        }
    )


def leaky(original, seed):
    """Part real and part fresh, with a category that no real person has."""
    release = pd.concat([original[:500], village(seed, 700, 1.5)], ignore_index=True)
    release["job"] = release.job.cat.add_categories(7)
    release.loc[::40, "job"] = 7
    return release


def as_text(frame):
    return frame.astype(object).fillna("blank").astype(str)


def plain_tcap(people, release, keys):
    unanimous = release.groupby(keys).owner.agg(["nunique", "first"]).query("nunique == 1")
    claims = people.join(unanimous, on=keys, how="inner")
    return (claims.owner == claims["first"]).mean()


def plain_membership(members, others, reference, release):
    people, by_tables = pd.concat([members, others], ignore_index=True), 0
    for pair in map(list, combinations(people, 2)):
        released, real = (
            people.join(frame.value_counts(pair), on=pair)["count"].fillna(0)
            for frame in (release, reference)
        )
        by_tables += np.log((released + 1) / (real * (len(release) / len(reference)) + 1))

    def nearest(frame):
        return sum(
            np.not_equal.outer(*np.split(pd.concat([people[n], frame[n]]).factorize()[0], cut))
            for n, cut in product(people, [[len(people)]])
        ).min(axis=1)

    by_record = nearest(reference[: len(release)]) - nearest(release)
    inside = people.index < len(members)
    return roc_auc_score(inside, by_tables), roc_auc_score(inside, by_record)


def plain_holding(original, release, ways):
    limits = original.age[original.age >= 0].quantile(np.arange(1, 8) / 8)
    original, release = (
        as_text(f.assign(age=f.age.mask(f.age >= 0, sum(f.age >= limit for limit in limits))))
        for f in (original, release)
    )
    kept = []
    for names in map(list, combinations(original.columns.drop("street"), ways)):
        real, released = (frame.value_counts(names).to_dict() for frame in (original, release))
        base, found = [original[name].value_counts().idxmax() for name in names], [(0, None)]
        for cell in real:
            corners = list(product(*zip(cell, base, strict=True)))
            signs = [np.prod(each) for each in product([1, -1], repeat=ways)]
            n, k = (np.array([t.get(c, 0) for c in corners]) + 0.5 for t in (real, released))
            if len(set(corners)) == len(corners) and n.min() > 20:
                effect = signs @ np.log(n)
                found.append((abs(effect) / np.sqrt(sum(1 / n)), signs @ np.log(k) / effect))
        z, ratio = max(found)
        if z >= 4:
            kept.append(2 / 3 < ratio < 3 / 2)
    return np.mean(kept)


@pytest.mark.parametrize("seed", [0, 1])
def test_holdout_measures_match_plain_pandas(seed):
    original, holdout, reference = split(village(seed, 3500), seed, 900)
    release = leaky(original, seed + 10)
    scores = score_holdout(original, holdout, release, STUDY, reference)
    members, others, real, released = map(as_text, (original, holdout, reference, release))
    excess = [
        plain_tcap(members, released, [*keys]) - plain_tcap(others, released, [*keys])
        for keys in STUDY.key_sets
    ]
    tables, record = plain_membership(members, others, real, released)
    assert scores["tcap_excess"] == pytest.approx(np.mean(excess))
    assert scores["membership_auc_tables"] == pytest.approx(tables, abs=1e-5)
    assert scores["membership_auc_record"] == pytest.approx(record)
    assert scores["membership_auc"] == pytest.approx(max(tables, record), abs=1e-5)


@pytest.mark.parametrize("ways", [2, 3])
def test_holding_matches_plain_pandas(ways):
    study, found = replace(STUDY, variables=STUDY.variables[:-1]), set()
    original = village(0, 6000)
    for seed, interaction in enumerate([0, 1.8, 2.2, 3]):
        release = village(seed + 1, 2000, interaction)
        found.add(held := holding(original, release, study, ways))
        assert held == pytest.approx(plain_holding(original, release, ways))
    assert len(found) > 1


def test_exact_cells_match_plain_pandas_at_any_size():
    original = village(0, 1200)
    release, same = leaky(original, 1), []
    for pair in map(list, combinations(original, 2)):
        real, released = (as_text(frame).value_counts(pair) for frame in (original, release))
        small = real[real.between(10, 30)]
        same += [*(released.reindex(small.index) == small)]
    assert exact_cells(original, release, STUDY) == pytest.approx(np.mean(same))
    assert exact_cells(original, pd.concat([original] * 2), STUDY) == 1


def test_fresh_people_score_chance_within_the_stated_error_even_in_sorted_files():
    scores = pd.DataFrame(
        score_holdout(
            village(seed, 4000).sort_values("area"),
            village(seed + 100, 1000).sort_values("age"),
            village(seed + 200),
            STUDY,
        )
        for seed in range(20)
    )
    assert abs(scores.tcap_excess.mean()) < 0.02
    for test in ("membership_auc_tables", "membership_auc_record"):
        assert scores[test].mean() == pytest.approx(0.5, abs=0.01)
        assert scores[test].std() == pytest.approx(scores.membership_auc_error[0], rel=0.5)


def test_a_shift_of_less_than_a_step_hides_nothing():
    original, holdout = village(0), village(1)
    shifted = original.assign(age=original.age.mask(original.age > 0, original.age + 0.7))
    copy, disguised = (score_holdout(original, holdout, r, STUDY) for r in (original, shifted))
    assert disguised["tcap_excess"] >= copy["tcap_excess"] > 0.2
    assert disguised["membership_auc"] >= copy["membership_auc"] > 0.7


def test_noise_on_continuous_variables_does_not_hide_a_copy():
    random = np.random.default_rng(0)
    study = Study("Readings", tuple("abcdefgh"), numeric=tuple("abcdefgh"))
    original, holdout, fresh = (
        pd.DataFrame(random.normal(size=(1000, 8)), columns=study.variables) for _ in range(3)
    )
    noisy = score_holdout(original, holdout, original + fresh / 30, study)
    assert noisy["membership_auc"] > 0.95
    assert score_holdout(original, holdout, fresh, study)["membership_auc"] < 0.56
    assert noisy["tcap_excess"] is None and "no attack" in noisy["undefined"]["tcap_excess"]


@pytest.mark.parametrize(("width", "levels"), [(1, 900), (3, 900), (60, 2)])
def test_a_copy_is_found_among_one_variable_or_many(width, levels):
    random = np.random.default_rng(0)
    study = Study("Wide", tuple(f"q{number}" for number in range(width)))
    people = pd.DataFrame(random.integers(levels, size=(900, width)), columns=study.variables)
    original, holdout, _ = split(people.astype("category"), 0)
    scores = score_holdout(original, holdout, original, study)
    assert min(scores["membership_auc_tables"], scores["membership_auc_record"]) > 0.6


@pytest.mark.parametrize("variables", [STUDY.variables, STUDY.variables[:5], ("area", "sex")])
def test_true_holdouts_pass_and_the_original_does_not(variables):
    study = replace(STUDY, variables=variables)
    for seed in range(20):
        check_holdout(village(seed), village(seed + 50, 200 + 150 * seed), [], study)
    with pytest.raises(InputError, match="not in the original"):
        check_holdout(village(0), village(0)[::-1], [], study)


@pytest.mark.parametrize(
    ("holdout", "message"),
    [
        (village(1, 199), "at least 200"),
        (village(0)[:300], "not in the original"),
        (pd.concat([village(0)[:200], village(1, 1000)]), "not in the original"),
        (village(2), "same records as a release"),
        (village(1).drop(columns="job"), "The holdout.*job"),
    ],
)
def test_a_holdout_that_would_mislead_is_refused(holdout, message):
    with pytest.raises(InputError, match=message):
        replication.score(village(0), village(2), STUDY, holdout=holdout)


def test_score_adds_the_measures_only_with_a_holdout(tmp_path):
    original, holdout = village(0), village(1)
    holdout["area"] = holdout.area.cat.add_categories(9)
    holdout.loc[:5, "area"] = 9
    holdout.to_csv(tmp_path / "others.csv", index=False)
    (plain,) = replication.score(original, original, STUDY)
    (scores,) = replication.score(original, original, STUDY, holdout=tmp_path / "others.csv")
    expected = score_holdout(original, holdout, original, STUDY)
    assert scores == plain | expected | {"undefined": plain["undefined"]}
    assert f"{scores['membership_auc']:.3f}" in score_report([scores], ["copy"])
    assert "Membership" not in score_report([plain], ["copy"])


def test_a_split_shares_no_one_and_gives_a_full_row():
    people = village(0, 9000)
    parts = split(people.assign(person=people.index), 3)
    assert [*map(len, parts)] == [3000] * 3
    assert sorted(pd.concat(parts).person) == [*people.index]
    assert not parts.original.equals(split(people.assign(person=people.index), 4).original)
    original, holdout, reference = split(people, 3)
    row = pd.Series(score_row(original, holdout, original, STUDY, reference))
    assert row.notna().all()
    assert (row[["two_way_hold", "three_way_hold", "exact_cells", "near_copies"]] == 1).all()
    without = pd.Series(score_row(original, None, original, STUDY))
    assert without.dropna().equals(row[~row.index.str.contains("excess|membership")])


@pytest.mark.parametrize(("auc", "words"), [(0.53, "5%"), (0.62, "20% (by the test")])
def test_no_sample_is_called_as_risky_that_could_not_show_membership_as_well(auc, words):
    scores = {"risk_equivalent": "5%", "risk_fraction": 0.05, "copied_uniques": 0.01}
    scores |= {"called_out": None, "membership_auc": auc, "membership_auc_error": 0.01}
    assert sample_risk(scores)["sample_risk"].startswith(words)


def test_methods_are_compared_on_the_same_split_of_each_seed():
    people, untouched = village(0), ("pram", {"redrawn": 0.0})
    rows = compare(people, STUDY, {"a": untouched, "b": untouched}, [3, 4], 400)
    assert rows[["method", "seed"]].to_numpy().tolist() == [["a", 3], ["b", 3], ["a", 4], ["b", 4]]
    original, holdout, reference = split(people, 4, 400)
    expected = score_row(original, holdout, original, STUDY, reference)
    assert rows.loc[3, list(expected)].to_dict() == pytest.approx(expected, nan_ok=True)
    assert expected["tcap_of_owner"] == 1
