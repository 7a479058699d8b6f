from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import replication
from replication.chapters.narrative import exhibit_facts
from replication.chapters.prose import render
from replication.errors import InputError
from replication.estimation.fitted import ONE_OUTCOME, TOO_FEW
from replication.estimation.study_models import formula_of
from replication.study import Study
from replication.study.analyses import ModelFinding, ModelSpec
from tests.estimation.plain import plain_regression

STUDY = Study(
    "",
    ("x", "year", "group", "y", "smoker"),
    numeric=("x", "year", "y"),
    missing={"smoker": (-9,), "x": (-8,), "y": (-8,), "group": (-9,)},
)
LINEAR = ModelSpec("m", "y", ("group", "x", "year"), kind="linear")
LOGIT = ModelSpec("m", "smoker", ("group", "x", "year"), (1,))


def survey(seed=1, rows=800):
    random = np.random.default_rng(seed)
    x, group = random.normal(5, 2, rows).round(1), random.choice([-9, 1, 2, 3], rows)
    y = 30 - 3.8 * x + group % 3 + random.normal(0, 2, rows)
    smoker = (x - 5 + random.logistic(size=rows) > 0) * 1
    smoker[random.random(rows) < 0.4 * (group == 2)] = -9
    x[y > 20], x[:20], y[20:40] = np.nan, -8, -8
    year = random.integers(2000, 2020, rows) * 1.0
    people = pd.DataFrame({"x": x, "year": year, "group": group, "y": y, "smoker": smoker})
    return people.astype({"group": "category", "smoker": "category"})


def fitted(spec, people, release=None, study=STUDY):
    return formula_of(spec, people, study)(people if release is None else release)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["logit", "probit", "linear"])
def test_a_model_is_the_one_written_on_complete_cases(kind, seed):
    people, spec = survey(seed), LINEAR if kind == "linear" else replace(LOGIT, kind=kind)
    cases = people.astype(float).query(f"x > -8 and {spec.outcome} not in (-8, -9)")
    plain = {"logit": smf.logit, "probit": smf.probit, "linear": smf.ols}[kind]
    expected = plain(f"{spec.outcome} ~ C(group, Treatment(1)) + x + year", cases).fit(disp=0)
    model = fitted(spec, people)
    assert model.size == len(cases)
    assert model.values.iloc[:, 0].to_numpy() == pytest.approx(expected.params.values, rel=1e-5)
    assert model.covariance.to_numpy() == pytest.approx(expected.cov_params().values, rel=1e-4)


@pytest.mark.parametrize("seed", range(60))
def test_small_files_give_what_the_statsmodels_fit_gives(seed):
    random, rows = np.random.default_rng(seed), 4 + seed
    people = survey(seed, 40 + rows)[40:].assign(year=random.integers(0, 2, rows) * 1.0)
    formula = formula_of(LOGIT if seed % 3 else LINEAR, people, STUDY)
    model, outcome = formula(people), formula.spec.outcome
    cases = people.astype(float).query(f"x > -8 and {outcome} not in (-8, -9)")
    terms = {
        name: cases[variable] if level is None else cases[variable] == level
        for name, variable, level, _ in formula.terms
    }
    expected = plain_regression(cases[outcome], pd.DataFrame(terms), formula.spec.kind)
    for part in ("values", "variances", "records", "spread", "split"):
        ours, theirs = (np.ravel(getattr(each, part)) for each in (model, expected))
        assert ours == pytest.approx(theirs, rel=1e-3, abs=1e-5, nan_ok=True)
    assert (model.size, model.smallest_group) == (expected.size, expected.smallest_group)
    assert model.reasons.keys() == expected.reasons.keys()


def test_a_missing_code_can_be_the_event():
    people = survey()
    model = fitted(ModelSpec("m", "smoker", ("year",), (-9,)), people)
    assert model.records.iloc[0, 0] == (people.smoker == -9).sum()


def test_predictors_that_share_a_title_are_all_fitted():
    model = fitted(LINEAR, survey(), study=replace(STUDY, titles={"x": "Size", "year": "Size"}))
    assert list(model.values.index[-2:]) == ["Size [x], per unit", "Size [year], per unit"]
    assert np.array_equal(model.values, fitted(LINEAR, survey()).values)


def test_a_category_that_the_original_lacks_does_not_join_the_reference():
    people, spec = survey(), ModelSpec("m", "smoker", ("group",), (1,))
    strangers = people[:200].assign(group="_RARE_", smoker=[1, 1, 1, 0] * 50)
    model = fitted(spec, people, pd.concat([people, strangers], ignore_index=True))
    assert model.values.to_numpy() == pytest.approx(fitted(spec, people).values.to_numpy())


@pytest.mark.parametrize("spec", [LINEAR, LOGIT], ids=["linear", "logit"])
@pytest.mark.parametrize("value", [0, 0.1, 1])
def test_a_release_with_one_outcome_is_not_estimable(spec, value):
    people = survey()
    release = people.assign(y=value, smoker=int(value))
    rating = replication.rate(people, release, replace(STUDY, models=(spec,))).ratings.iloc[0]
    assert (rating.estimated, rating.cio_raab) == (0, 0)
    assert ONE_OUTCOME in rating.why


def test_a_line_through_two_points_has_no_interval():
    people = survey().dropna()[-2:]
    model = fitted(ModelSpec("m", "y", ("x",), kind="linear"), people)
    assert set(model.reasons.values()) == {TOO_FEW}


@pytest.mark.parametrize("areas", [(5000, 2), (400, 400)])
def test_a_model_with_too_many_terms_is_refused_before_it_is_fitted(areas):
    people = pd.DataFrame({"a": np.arange(10_000) % areas[0], "b": np.arange(10_000) % areas[1]})
    people = people.assign(y=np.arange(10_000) % 3).astype("category")
    study = Study("", ("a", "b", "y"), models=(ModelSpec("m", "y", ("a", "b"), (1,)),))
    for step in (replication.rate, replication.score):
        with pytest.raises(InputError, match="too many terms"):
            step(people, people, study)
    with pytest.raises(InputError, match="too many terms"):
        replication.scoring.score_samples(people, study, [0.5], 1, 1)


@pytest.mark.parametrize("findings", [(), (ModelFinding("It falls.", "x", sign=-1),)])
def test_a_negative_coefficient_is_told_with_its_sign(findings):
    study = replace(STUDY, models=(replace(LINEAR, findings=findings),))
    rated = replication.rate(survey(1), survey(2), study)
    before, after = (-fitted(LINEAR, survey(seed)).values.y["x, per unit"] for seed in (1, 2))
    told = render("narrative.md", data="own", brief=False, **exhibit_facts(rated, "m", ["outside"]))
    assert f"is −{before:.2f}. In the release it is −{after:.2f}" in told
