import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from replication import InputError, load_study, read, score, starter, synthesise
from replication.cli import main
from replication.reading.people import read_labelled
from replication.reading.relations import PAIRS, Relations
from replication.study.expressions import expression
from replication.synthesis.methods import releases
from replication.synthesis.obeying import obey

JOBS = {1: "Clerk", 2: "Nurse", 3: "Pupil", 4: "Astronaut", 5: "Judge", 6: "Spy", 9: "Refused"}


def survey(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 85, rows)
    married = np.where(rng.random(rows) < 0.7, rng.integers(18, np.minimum(age, 45) + 1), np.nan)
    divorced = np.where(rng.random(rows) < 0.4, married + rng.integers(0, 20, rows), np.nan)
    height, weight = rng.normal(170, 9, rows).round(), rng.normal(75, 12, rows).round()
    weight[rng.random(rows) < 0.005] = np.nan
    wage = rng.lognormal(10, 0.6, rows).round()
    gains = rng.lognormal(7, 1, rows).round() * (rng.random(rows) < 0.2)
    job = rng.choice([1, 2, 3, 9], rows)
    job[:12] = [4, 5, 6] * 4
    columns = {"job": job, "bmi": (weight / (height / 100) ** 2).round(1), "age": age}
    columns |= {"band": np.digitize(age, [35, 60]), "height": height, "weight": weight}
    columns |= {"married_at": married, "divorced_at": np.where(divorced <= age, divorced, np.nan)}
    columns |= {"wage": wage, "gains": gains, "total": wage + gains, "country": "PL"}
    columns["seen"] = (pd.Timestamp("2021") + pd.to_timedelta(rng.integers(0, 400, rows), "D")).date
    return pd.DataFrame(columns)


def assert_possible(made):
    assert not (made.married_at > made.age).any()
    assert not (made.married_at > made.divorced_at).any()
    assert not (made.divorced_at > made.age).any()
    assert (made.total == made.wage + made.gains).all()
    bmi = made.weight / (made.height / 100) ** 2
    np.testing.assert_allclose(made.bmi, bmi, atol=0.0501)
    assert (made.band == np.digitize(made.age, [35, 60])).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_starter_finds_a_surveys_relations_and_releases_obey_them(seed):
    frame = survey(seed=seed)
    study = load_study(starter(frame))
    assert study.computed == {"total": "wage + gains", "bmi": "weight / (height / 100) ** 2"}
    assert study.derived == {"band": "age"}
    (made,) = synthesise(frame, study, seed=seed)
    assert_possible(made)
    assert made.dtypes.drop("job").equals(frame.dtypes.drop(["country", "job"]))
    assert frame.seen.min() <= made.seen.min() < made.seen.max() <= frame.seen.max()


def test_unrelated_numbers_get_no_relation():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, [3, 4, 6, 9, 30, 60, 90, 500], (300, 8))).add_prefix("v")
    study = load_study(starter(frame))
    assert not (study.computed or study.derived or study.rules)


@pytest.mark.parametrize("suffix", ["sav", "dta", "parquet"])
def test_a_release_of_an_spss_file_keeps_its_shape_and_its_codebook(tmp_path, caplog, suffix):
    data, study = tmp_path / "survey.sav", tmp_path / "study.toml"
    codebook = {"column_labels": {"job": "Main job"}, "variable_value_labels": {"job": JOBS}}
    pyreadstat.write_sav(survey(), data, missing_ranges={"job": [9]}, **codebook)
    assert main(["init", str(data), "--out", str(study)]) == 0
    options = ["--study", str(study), "--out", str(tmp_path), "--format", suffix]
    assert main(["synthesise", str(data), *options]) == 0

    path = tmp_path / f"synthetic-01.{suffix}"
    stored = {"sav": pd.read_spss, "dta": pd.read_stata, "parquet": pd.read_parquet}[suffix](path)
    assert [*stored] == [*survey().drop(columns="country")]
    made, found = read_labelled(path, study)
    assert_possible(made.astype({"band": int}))
    assert found.title_of("job") == "Main job"
    assert found.labels["job"] == {1: "Clerk", 2: "Nurse", 3: "Pupil", 9: "Refused", 10: "Pooled"}
    assert suffix == "dta" or found.missing["job"] == (9,)
    assert {record.name for record in caplog.records} == {"replication"}
    assert b"Astronaut" not in path.read_bytes()


def test_swaps_mend_a_rule_and_bend_far_less_than_dropping_records_would():
    study = load_study({"variables": ["a", "b"], "numeric": ["a", "b"], "rules": ["a <= b"]})
    rng = np.random.default_rng(0)
    drawn = pd.DataFrame({"a": rng.integers(18, 40, 2000), "b": rng.integers(18, 80, 2000)}) * 1.0
    mended = obey(drawn, Relations(drawn, study), rng)
    assert (drawn.a > drawn.b).mean() > 0.15
    assert (mended.a <= mended.b).all()
    by_dropping = drawn.query("a <= b").mean() - drawn.mean()
    assert (abs(mended.mean() - drawn.mean()) < abs(by_dropping) / 5).all()


def test_conditions_add_up_as_numbers():
    values = {"a b": np.array([0.0, 2, 2]), "c": np.array([0.0, 0, 2])}
    assert expression("(`a b` > 1) + (1 < c <= 2)")(values).tolist() == [0, 1, 2]


def test_a_pair_that_nobody_has_is_counted_and_never_drawn():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice([*"xyz"], 900), "b": rng.choice([*"pqr"], 900)})
    frame = frame.query("not (a == 'x' and b == 'p')")
    study = load_study({"variables": ["a", "b"]})
    (shuffled,) = releases(read(frame, study), study, "independent")
    share = ((shuffled.a == "x") & (shuffled.b == "p")).mean()
    assert score(frame, shuffled, study)[0]["impossible"] == {PAIRS: share} != {PAIRS: 0}
    (made,) = synthesise(frame, study, min_leaf=400)
    assert made.query("a == 'x' and b == 'p'").empty
    assert len(made.value_counts()) == 8


def test_score_counts_the_records_that_break_a_relation():
    frame = survey(300).drop(columns=["country", "seen", "job"])
    study = {"variables": [*frame.drop(columns="band")], "derived": {"band": "age"}}
    study |= {"numeric": study["variables"], "rules": ["married_at <= age"]}
    study |= {"computed": {"total": "wage + gains"}}
    release = frame.copy()
    release.loc[:29, "total"] += 1
    release.loc[15:44, "married_at"] = 99
    release.loc[45:47, "band"] = (release.band + 1) % 3
    (scores,) = score(frame, release, study)
    assert scores["impossible_records"] == 48 / 300
    assert [*scores["impossible"].values()] == [0.1, 0.1, 0.01, 0]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"rules": ["age <= married_at"]}, "Over 5% of the records break"),
        ({"rules": ["country < 3"]}, "treats text as a number"),
        ({"rules": ["agee > 1"]}, r"`rules\[1\]` uses 'agee'.*Did you mean 'age'"),
        ({"rules": ["age + 1"]}, "must be a comparison"),
        ({"rules": ["total == wage + gains"]}, r"move it to `\[computed\]`"),
        ({"computed": {"total": "total + 1"}}, "uses 'total'"),
        ({"dates": {"age": "%Y-%m-%d"}}, "record 1 is not a date"),
    ],
)
def test_a_relation_that_cannot_be_meant_is_refused(stated, cause):
    numeric = ["age", "married_at", "wage", "gains", "total"]
    study = {"variables": [*numeric, "country"], "numeric": numeric, **stated}
    with pytest.raises(InputError, match=cause):
        synthesise(survey(300), study)


@pytest.mark.parametrize(
    "code",
    ["open('x', 'w')", "__import__('os')", "age.real", "[age][0]", "(lambda: age)()", "f'{age}'"],
)
def test_a_study_file_cannot_run_code(code):
    for stated in ({"rules": [f"age < {code}"]}, {"computed": {"b": f"age + {code}"}}):
        with pytest.raises(InputError, match="may hold only"):
            load_study({"variables": ["age"], "numeric": ["age"], **stated})


@pytest.mark.parametrize("spelling", ["{:%Y-%m-%d}", "{:%Y%m%d}", "{0.day}/{0.month}/{0.year}"])
def test_dates_come_back_spelt_as_they_came(tmp_path, spelling):
    frame = survey(300)[["seen", "age"]]
    frame.assign(seen=frame.seen.map(spelling.format)).to_csv(tmp_path / "a.csv", index=False)
    (study := tmp_path / "study.toml").write_text(starter(tmp_path / "a.csv"), encoding="utf-8")
    main(["synthesise", str(tmp_path / "a.csv"), "--study", str(study), "--out", str(tmp_path)])
    made = pd.read_csv(tmp_path / "synthetic-01.csv", dtype=str).seen
    assert {*made} <= {*map(spelling.format, pd.date_range(frame.seen.min(), frame.seen.max()))}
    assert made.nunique() > 100
    assert_frame_equal(read(tmp_path / "a.csv", study), read(frame, study))


def test_a_day_that_could_be_a_month_is_not_guessed():
    dates = [f"{day:02}/{month:02}/2020" for day in range(1, 7) for month in range(1, 7)]
    assert "day or the month first" in starter(pd.DataFrame({"seen": dates, "a": [1, 2] * 18}))


def test_a_common_word_among_dates_is_a_missing_answer():
    seen = survey(300).seen.astype(str).mask(np.arange(300) < 30, "unknown")
    frame = pd.DataFrame({"seen": seen, "a": [1, 2] * 150})
    (made,) = synthesise(frame, starter(frame))
    assert 10 < (made.seen.fillna("unknown") == "unknown").sum() < 60
    assert made.seen.nunique() > 100
