import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from replication.errors import InputError
from replication.estimation.fitted import GROUP_SD, INTERCEPT, ONE_OUTCOME
from replication.estimation.regression import regression
from tests.estimation.plain import plain_regression


def simulated(n=2000):
    random = np.random.default_rng(1)
    terms = pd.DataFrame({"age": random.integers(20, 60, n), "male": random.random(n) < 0.5})
    score = 0.05 * (terms.age - 40) + 0.5 * terms.male + random.logistic(size=n)
    return score.rename("y"), terms


def by_group(groups, outcomes, dummies):
    terms = pd.DataFrame({level: [group == level for group in groups] for level in dummies})
    return regression(pd.Series(outcomes, name="y"), terms)


@pytest.mark.parametrize("kind", ["logit", "probit", "linear"])
def test_collapsed_fits_match_statsmodels_on_the_records(kind):
    score, terms = simulated()
    outcome = score.round() if kind == "linear" else score > 0
    plain = {"logit": sm.Logit, "probit": sm.Probit, "linear": sm.OLS}[kind]
    expected = plain(outcome.astype(float), sm.add_constant(terms.astype(float))).fit(disp=0)
    model = regression(outcome, terms, kind)
    assert list(model.values.y) == pytest.approx(list(expected.params), abs=1e-5)
    # Probit uses the observed information where a GLM, here as in R, uses the expected.
    tolerance = 0.02 if kind == "probit" else 1e-4
    assert list(model.variances.y**0.5) == pytest.approx(list(expected.bse), rel=tolerance)


@pytest.mark.parametrize("seed", range(90))
def test_awkward_small_files_give_what_the_statsmodels_fit_gives(seed):
    random, kind = np.random.default_rng(seed), ["logit", "probit", "linear"][seed % 3]
    score, terms = (part.iloc[seed : 3 * seed + 4] for part in simulated())
    rare = random.random(len(terms)) < 0.06
    extra = {"rare": rare, "by age": rare * terms.age, "months": 12 * terms.age, "men": terms.male}
    terms = terms.assign(**{name: term for name, term in extra.items() if random.random() < 0.5})
    outcome = score.round() if kind == "linear" else score > 0
    model, expected = regression(outcome, terms, kind), plain_regression(outcome, terms, kind)
    assert model.reasons == expected.reasons
    for part in ("values", "variances", "records", "spread", "split"):
        ours, theirs = (np.ravel(getattr(each, part)) for each in (model, expected))
        assert ours == pytest.approx(theirs, rel=2e-3, abs=1e-4, nan_ok=True)


def test_the_order_of_the_records_changes_nothing():
    score, terms = simulated()
    first, second = (regression(score[::step] > 0, terms[::step]) for step in (1, -1))
    assert first.values.equals(second.values)


def test_blanks_and_an_outcome_that_is_not_binary_are_refused():
    score, terms = simulated(50)
    with pytest.raises(InputError, match="blank"):
        regression(score > 0, terms.assign(age=terms.age.where(terms.male)))
    with pytest.raises(InputError, match="0 or 1"):
        regression(1 + (score > 0), terms)


def test_a_group_with_one_outcome_is_flagged_as_separated():
    model = by_group("aaaabbb", [0, 1, 0, 1, 1, 1, 1], "b")
    assert model.reasons == {"b": "separated"}
    assert list(model.values.y) == pytest.approx([0, np.nan], nan_ok=True, abs=1e-8)


def test_contrasts_do_not_change_meaning_when_the_reference_group_is_absent():
    model = by_group("bbbccc", [0, 1, 1, 0, 0, 1], "bc")
    assert model.values.y.isna().all()
    assert set(model.reasons.values()) == {"aliased"}


def test_an_absent_group_costs_only_its_own_term():
    model = by_group("aaabbb", [0, 1, 1, 0, 0, 1], "bc")
    assert model.reasons == {"c": "no records"}
    assert model.values.y["b"] == pytest.approx(-np.log(4))


@pytest.mark.parametrize("kind", ["logit", "probit", "linear"])
def test_an_outcome_that_does_not_vary_gives_that_reason(kind):
    score, terms = simulated(50)
    model = regression(0 * score, terms, kind)
    assert model.reasons == dict.fromkeys([INTERCEPT, "age", "male"], ONE_OUTCOME)


@pytest.mark.parametrize("rows", [3, 20])
def test_a_linear_model_may_fit_exactly(rows):
    age = pd.DataFrame({"age": np.arange(rows)})
    model = regression((1 + 2 * age.age).rename("y"), age, "linear")
    assert list(model.values.y) == pytest.approx([1, 2])


@pytest.mark.parametrize("weight", [1.5, -1, np.nan, np.inf, 10_000_000])
def test_weights_that_are_not_counts_are_refused(weight):
    score, terms = simulated(50)
    with pytest.raises(InputError, match="must count records"):
        regression(score > 0, terms, weights=pd.Series([weight] * 50))


def test_a_row_that_counts_nobody_does_not_hide_separation():
    cells = pd.DataFrame({"b": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [5, 5, 0, 5]})
    assert regression(cells.y, cells[["b"]], weights=cells.n).reasons == {"b": "separated"}


def test_separation_by_a_number_is_flagged_too():
    age = pd.DataFrame({"age": range(20)})
    assert regression((age.age > 9).rename("y"), age).reasons["age"] == "separated"


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_fit_that_runs_off_to_infinity_prints_no_warning():
    income = pd.DataFrame({"income": range(200)})
    assert regression((income.income > 150).rename("y"), income).reasons["income"] == "separated"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=14))
def test_a_term_is_its_log_odds_ratio_exactly_when_that_is_finite(people):
    model = by_group([g for g, _ in people], np.array([y for _, y in people], dtype=bool), "bc")
    with np.errstate(all="ignore"):
        odds = {
            g: np.log(people.count((g, True))) - np.log(people.count((g, False))) for g in "abc"
        }
        expected = np.array([odds["a"], odds["b"] - odds["a"], odds["c"] - odds["a"]])
    expected[~np.isfinite(expected)] = np.nan
    assert list(model.values.y) == pytest.approx(list(expected), nan_ok=True, abs=1e-5)
    assert set(model.reasons) == set(model.values.index[np.isnan(expected)])


def test_the_multilevel_fit_matches_glmer(census, oracle):
    people, _ = census("acs")
    adults = people[people.AGEP.between(30, 60)]
    terms = pd.DataFrame(
        {
            "age40": adults.AGEP.between(40, 49),
            "age50": adults.AGEP >= 50,
            "female": adults.SEX == 2,
            "minority": adults.RAC1P != 1,
        }
    )
    expected = oracle("glmer-acs")
    for term in expected.term[expected.term.str.contains(":")]:
        terms[term] = terms[term.split(":")].all(axis=1)
    model = regression(adults.DPHY == 1, terms, groups=adults.PUMA)
    assert list(model.values.DPHY) == pytest.approx(list(expected.estimate), abs=1e-3)
    assert list(model.variances.DPHY[:-1] ** 0.5) == pytest.approx(list(expected.se[:-1]), rel=0.01)
    assert model.scored.sum() == 10


def test_identical_areas_reduce_to_the_plain_logit():
    score, terms = simulated(300)
    outcome, terms = (pd.concat([part] * 10, ignore_index=True) for part in (score > 0, terms))
    plain = regression(outcome, terms)
    model = regression(outcome, terms, groups=pd.Series(np.repeat(range(10), 300)))
    assert list(model.values.y) == pytest.approx([*plain.values.y, 0], abs=1e-4)
    assert list(model.variances.y[:-1]) == pytest.approx(list(plain.variances.y), rel=1e-3)


def test_the_standard_error_of_the_area_sd_matches_its_spread_over_simulations():
    random, fits = np.random.default_rng(2), []
    cells = pd.DataFrame({"area": np.tile(range(80), 2), "y": np.repeat([1, 0], 80)})
    for _ in range(60):
        ill = random.binomial(300, 1 / (1 + np.exp(2 - random.normal(0, 0.4, 80))))
        weights = pd.Series([*ill, *(300 - ill)])
        model = regression(cells.y, cells[[]], weights=weights, groups=cells.area)
        fits.append([*model.values.y[[INTERCEPT, GROUP_SD]], model.variances.y[GROUP_SD] ** 0.5])
    assert np.mean(fits, axis=0)[:2] == pytest.approx([-2, 0.4], abs=0.025)
    assert np.mean(fits, axis=0)[2] == pytest.approx(np.std(fits, axis=0)[1], rel=0.2)
