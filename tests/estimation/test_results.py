import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from linearmodels.iv import IV2SLS
from scipy.stats import norm
from statsmodels.base.model import GenericLikelihoodModel

from replication import Exhibit, Finding, InputError, Study, Terms
from replication.estimation.comparing import estimated, repeated
from replication.rating.assessment import assess


def people_of(n=600, seed=0):
    random = np.random.default_rng(seed)
    x, z, noise = random.normal(size=(3, n))
    group = random.choice(list("abc"), n)
    y = x + z + (group == "c") + noise
    columns = {"x": x + z, "z": z, "w": random.normal(size=n), "group": group, "y": y}
    return pd.DataFrame(columns).assign(ill=(y > 0) * 1, visits=np.exp(y / 2).astype(int))


PEOPLE = people_of()


class Normal(GenericLikelihoodModel):
    def loglikeobs(self, params):
        return norm.logpdf(self.endog, self.exog @ params[:-1], np.exp(params[-1]))


def by_likelihood(d):
    model = Normal(d.y, sm.add_constant(d[["x"]]), extra_params_names=["log scale"])
    return model.fit(np.zeros(3), method="bfgs", disp=0)


def ols(formula):
    return lambda d: smf.ols(formula, d).fit()


def blank(model):
    return {term: why for term, why in model.reasons.items() if model.values.loc[term].isna().all()}


@pytest.mark.parametrize(
    "fit",
    [
        lambda d: smf.ols("y ~ x * group", d).fit(cov_type="HC1"),
        lambda d: sm.OLS(d.y.to_numpy(), sm.add_constant(d.x.to_numpy())).fit(),
        lambda d: smf.glm("visits ~ x", d, family=sm.families.Poisson()).fit(cov_type="HC0"),
        lambda d: smf.probit("ill ~ x + group", d).fit(disp=0),
        lambda d: smf.negativebinomial("visits ~ w", d).fit(disp=0),
        lambda d: smf.mnlogit("np.minimum(visits, 2) ~ x", d).fit(disp=0),
        lambda d: IV2SLS.from_formula("y ~ 1 + group + [x ~ z]", d).fit(),
        by_likelihood,
    ],
)
def test_a_result_keeps_its_authors_coefficients_and_errors(fit):
    result, model = fit(PEOPLE), estimated(fit, PEOPLE)
    errors = result.bse if hasattr(result, "bse") else result.std_errors
    assert np.ravel(model.values) == pytest.approx(np.ravel(result.params, order="F"))
    assert np.ravel(model.variances) ** 0.5 == pytest.approx(np.ravel(errors, order="F"))
    assert model.size == len(PEOPLE)


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_no_coefficient_is_compared_across_a_change_of_reference(dtype):
    people, fit = PEOPLE.astype({"group": dtype}), ols("y ~ x * group + w")
    truth = estimated(fit, people)
    assert set(repeated(fit, people[people.group != "a"], truth).values.dropna().index) == {"w"}
    lost = repeated(fit, people[people.group != "b"], truth).problems(truth)
    assert lost == {"group[T.b]": "no records", "x:group[T.b]": "no records"}


def test_a_new_reference_is_noticed_though_the_names_are_the_same():
    fit, release = ols("y ~ group + w"), PEOPLE.replace({"group": {"a": "Pooled"}})
    assert list(repeated(fit, release, estimated(fit, PEOPLE)).values.dropna().index) == ["w"]


@pytest.mark.parametrize(
    ("fit", "kept"),
    [
        (lambda d: sm.OLS(d.y, sm.add_constant(pd.get_dummies(d.group) * 1.0).iloc[:, [0, -1]]), 2),
        (lambda d: sm.OLS(d.y, sm.add_constant(pd.get_dummies(d.group, drop_first=True) * 1.0)), 0),
        (lambda d: IV2SLS.from_formula("y ~ 1 + group + [x ~ z]", d), 1),
    ],
)
def test_without_known_levels_a_lost_term_may_be_the_new_reference(fit, kept):
    truth = estimated(lambda d: fit(d).fit(), PEOPLE)
    model = repeated(lambda d: fit(d).fit(), PEOPLE[PEOPLE.group != "a"], truth)
    assert len(model.values.dropna()) == kept


def test_aliased_and_separated_terms_have_no_estimate():
    assert blank(estimated(ols("y ~ x + I(2 * x) + w"), PEOPLE)).keys() == {"x", "I(2 * x)"}

    def fit(d):
        return smf.glm("ill ~ w + group", d, family=sm.families.Binomial()).fit(cov_type="HC0")

    release = PEOPLE.assign(ill=PEOPLE.ill.mask(PEOPLE.group == "c", 1))
    assert blank(repeated(fit, release, estimated(fit, PEOPLE))) == {"group[T.c]": "separated"}


def test_a_failure_is_a_reason_on_a_release_and_an_error_on_the_original():
    def fit(d):
        d["x"] = 1 / (len(d) - 500) * d.x
        return smf.logit("ill ~ x", d).fit(disp=0, maxiter=1 if len(d) == 400 else 35)

    exhibits, study = [Exhibit("model", "A model", fit)], Study("", ())
    releases = {"cut": [PEOPLE, PEOPLE[:500], PEOPLE[:400]]}
    result = assess(exhibits, PEOPLE, releases, study)
    assert set(result.ratings.why) == {"the fit raised ZeroDivisionError in 1; no convergence in 1"}
    assert list(result.findings.fate[:3]) == ["holds", "lost", "lost"]
    assert PEOPLE.equals(people_of())
    with pytest.raises(ZeroDivisionError):
        assess(exhibits, PEOPLE[:500], releases, study)


def test_a_mistyped_term_is_an_error():
    finding = Finding("C is higher.", Terms("c", {"group[c]": 1}))
    with pytest.raises(InputError, match=r"Did you mean 'group\[T.c\]'"):
        assess([Exhibit("m", "", ols("y ~ group"), [finding])], PEOPLE, {}, Study("", ()))


def test_a_term_rests_on_its_smallest_group_be_it_a_reference_or_a_cell():
    cells = {("a", 0): 200, ("a", 1): 200, ("b", 0): 9, ("b", 1): 100, ("c", 0): 81, ("c", 1): 10}
    rows = [cell for cell, n in cells.items() for _ in range(n)]
    people = pd.DataFrame(rows, columns=["group", "old"]).assign(y=PEOPLE.y)
    records = estimated(ols("y ~ group * old"), people).records.y
    assert set(records.index[records < 10]) == {"group[T.b]", "group[T.b]:old"}
