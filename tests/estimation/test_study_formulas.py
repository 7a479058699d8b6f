"""Formulas, weights, robust errors, counts, orders and means, against statsmodels by hand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel

import replication
from replication.chapters.narrative import exhibit_facts
from replication.chapters.prose import render
from replication.errors import InputError
from replication.rating.from_study import study_exhibits
from replication.reading.people import read
from replication.reading.study_file import load_study
from replication.scoring import sample_curves, score_release, score_samples
from replication.study import experiment_population

NUMERIC = ["age", "pay", "visits", "wt"]
STUDY = {
    "variables": ["sex", "area", "health", "owns", *NUMERIC],
    "numeric": NUMERIC,
    "missing": {"pay": [-8], "health": [-9], "wt": [999]},
    "labels": {"sex": {"1": "Male", "2": "Female"}},
    "titles": {"age": "Age"},
}
EARNINGS = {"formula": "log(pay) ~ age + I(age**2) + sex * area", "kind": "linear"}
KINDS = {
    "linear": ({"outcome": "pay"}, sm.families.Gaussian()),
    "logit": ({"outcome": "owns", "positive": [1]}, sm.families.Binomial()),
    "probit": (
        {"outcome": "owns", "positive": [1]},
        sm.families.Binomial(sm.families.links.Probit()),
    ),
    "poisson": ({"outcome": "visits"}, sm.families.Poisson()),
}


def survey(seed=1, n=500):
    random = np.random.default_rng(seed)
    age, sex = random.integers(18, 80, n), random.integers(1, 3, n)
    people = pd.DataFrame({"age": age, "sex": sex, "area": random.choice([*"abc"], n)})
    people["pay"] = np.exp(5 + age / 50 - sex / 2 + random.normal(0, 0.2 * sex)).round()
    people["health"] = np.digitize(age / 20 + random.logistic(size=n), [1, 2.5, 4]) + 1
    people["owns"] = (age / 20 - 2.5 + random.logistic(size=n) > 0) * 1
    people["visits"] = random.poisson(age / 20)
    people["wt"] = (random.uniform(100, 300, n) * (1 + people.owns)).round(1)
    people.loc[:9, "pay"], people.loc[10:19, "health"] = [-8, np.nan] * 5, -9
    people.loc[20:31, "wt"] = [0, -1, np.nan, 999] * 3
    return people


def weighted(people):
    return people[(people.wt > 0) & (people.wt != 999)]


def estimated(people, release=None, part="models", **spec):
    study = load_study(STUDY | {part: [spec]})
    original = read(people, study)
    (exhibit,) = study_exhibits(original, study)
    return exhibit.estimate(original if release is None else release(original))


def assert_agrees(model, values, covariance):
    """The two libraries order their terms differently."""
    ours, theirs = np.argsort(model.values.to_numpy()[:, 0]), np.argsort(np.asarray(values))
    assert model.values.to_numpy()[ours, 0] == pytest.approx(np.asarray(values)[theirs], rel=1e-4)
    expected = np.asarray(covariance)[np.ix_(theirs, theirs)]
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    found = model.covariance.to_numpy()[np.ix_(ours, ours)]
    assert found / scale == pytest.approx(expected / scale, abs=2e-4)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(
    "terms",
    [
        "age + I(age**2) + sex * area",
        "(sex + np.log(age)) * area + I(age >= 65)",
        "sex + age:sex",
        "area + area:sex + C(health)",
    ],
)
def test_a_formula_is_least_squares_on_complete_cases(terms, robust):
    people = survey()
    people.loc[40, "pay"] = 0
    model = estimated(people, formula=f"log(pay) ~ {terms}", kind="linear", robust=robust)
    theirs = terms.replace("sex", "C(sex)").replace("health", "health, Treatment(1)")
    fit = smf.ols(f"np.log(pay) ~ {theirs}", people[people.pay > 0])
    fit = fit.fit(cov_type="HC1" if robust else "nonrobust")
    assert model.size == fit.nobs
    assert_agrees(model, fit.params, fit.cov_params())


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("kind", ["logit", "probit", "poisson"])
def test_a_likelihood_is_that_of_statsmodels(kind, robust):
    people, spec = survey(), dict(KINDS[kind][0])
    formula = f"{spec.pop('outcome')} ~ age * C(sex) + area"
    model = estimated(people, formula=formula, kind=kind, robust=robust, **spec)
    fit = getattr(smf, kind)(formula, people).fit(disp=0, cov_type="HC0" if robust else "nonrobust")
    assert_agrees(model, fit.params, fit.cov_params() * (500 / 494 if robust else 1))


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("kind", KINDS)
def test_weights_give_the_sandwich_of_a_survey(kind):
    people, (spec, family) = survey(), KINDS[kind]
    model = estimated(people, predictors=["age", "area"], kind=kind, weights="wt", **spec)
    cases = weighted(people).query(f"{spec['outcome']} >= 0")
    fit = smf.glm(f"{spec['outcome']} ~ age + area", cases, family=family, var_weights=cases.wt)
    fit = fit.fit(method="newton", cov_type="HC0")
    assert model.size == len(cases)
    assert_agrees(model, fit.params, fit.cov_params() * len(cases) / (len(cases) - 1))


@pytest.mark.parametrize("order", [{}, {"order": [4, 2, 1]}])
def test_an_ordered_logit_is_that_of_statsmodels(order):
    people, codes = survey(), order.get("order", [1, 2, 3, 4])
    model = estimated(people, formula="health ~ age + sex", kind="ordered", **order)
    cases = people[people.health.isin(codes)]
    fit = OrderedModel(cases.health.map(codes.index), cases[["age", "sex"]], distr="logit")
    fit = fit.fit(method="newton", disp=0)
    assert_agrees(model, fit.params[:2], fit.cov_params().iloc[:2, :2])


def test_a_weighted_ordered_logit_is_that_of_repeated_records_in_clusters():
    people = survey(n=200).assign(wt=np.arange(200) % 3 + 1).query("health > 0")
    model = estimated(people, formula="health ~ age + sex", kind="ordered", weights="wt")
    cases = people.loc[people.index.repeat(people.wt)]
    fit = OrderedModel(cases.health.to_numpy(), cases[["age", "sex"]].to_numpy(), distr="logit")
    fit = fit.fit(method="newton", disp=0)
    scores = pd.DataFrame(fit.model.score_obs(fit.params)).groupby(cases.index).sum().to_numpy()
    sandwich = fit.cov_params() @ scores.T @ scores @ fit.cov_params() * 190 / 189
    assert_agrees(model, fit.params[:2], sandwich[:2, :2])


def test_an_interaction_alone_compares_each_cell_with_the_first():
    people = survey().query("pay > 0")
    model = estimated(people, formula="pay ~ sex:area", kind="linear")
    means = people.groupby(["sex", "area"]).pay.mean()
    gap = model.values.pay["sex: Female × area: b (against sex: Male × area: a)"]
    assert gap == pytest.approx(means[2, "b"] - means[1, "a"])


def test_an_outcome_that_does_not_suit_its_kind_is_refused():
    with pytest.raises(InputError, match="needs an `order`"):
        estimated(survey(), formula="area ~ age", kind="ordered")
    with pytest.raises(InputError, match="negative values"):
        estimated(survey(), formula="wt ~ age", kind="poisson")


def test_terms_show_labels_and_any_name_works():
    names = {"pay": "net pay (£) ~ a+b", "age": "class"}
    people = survey().rename(columns=names)
    model = {"formula": "log(`net pay (£) ~ a+b`) ~ class * sex + I(`class`**2)", "kind": "linear"}
    study = {"variables": ["sex", *names.values()], "numeric": [*names.values()], "models": [model]}
    study |= {"labels": STUDY["labels"], "titles": {"class": "Age"}}
    cells = replication.rate(people, people, study).estimates
    assert {*cells.column} == {"log(net pay (£) ~ a+b)"}
    female = "sex: Female (against Male)"
    assert [*cells.row[:5]] == ["Intercept", "Age, per unit", female, "(Age**2)", f"Age × {female}"]


@pytest.mark.parametrize(
    ("release", "reason"),
    [
        (lambda people: people[people.area != "a"], "aliased"),
        (lambda people: people[people.area != "b"], "no records"),
        (lambda people: people[:0], "the outcome does not vary"),
        (lambda people: people.assign(visits=people.visits * (people.area != "b")), "separated"),
        (lambda people: people.assign(visits=people.visits * (people.area != "a")), "separated"),
    ],
)
@pytest.mark.parametrize("kind", ["poisson", "ordered"])
def test_a_term_that_a_release_cannot_estimate_has_a_reason(kind, release, reason):
    model = estimated(survey(), release, formula="visits ~ area + age", kind=kind, weights="wt")
    assert model.reasons["area: b (against a)"] == reason
    assert model.values.loc["area: b (against a)"].isna().all()
    assert (model.size == 0) == model.values.loc["Age, per unit"].isna().all()


@pytest.mark.parametrize("field", ["formula", "outcome", "term", "weights", "mean", "order"])
@pytest.mark.parametrize(
    "code",
    [
        "open('ran', 'w')",
        "I(open('ran', 'w'))",
        "log(__import__('pathlib').Path('ran').touch())",
        "I(age.tofile('ran'))",
        "np.save('ran', age)",
        "C(age, open('ran', 'w'))",
        "Q('age')",
        "I(age.__class__)",
        "__builtins__",
        "`open('ran', 'w')`",
        "I(`age`.tofile(`ran`))",
        """I(f"{open('ran', 'w')}")""",
        "I([open('ran', 'w') for _ in age])",
        "I((lambda: age)())",
        "I(age * 'a')",
        "(" * 900 + "age" + ")" * 900,
    ],
    ids=lambda code: code[:30],
)
def test_a_study_file_cannot_run_code(field, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = {
        "formula": {"formula": f"pay ~ {code}", "kind": "linear"},
        "outcome": {"formula": f"{code} ~ sex", "kind": "linear"},
        "term": EARNINGS | {"findings": [{"sentence": "It rises.", "term": code}]},
        "weights": EARNINGS | {"weights": code},
        "mean": {"rows": ["sex"], "mean": code},
        "order": {"formula": "visits ~ age", "kind": "ordered", "order": [1, code]},
    }[field]
    with pytest.raises(InputError, match=r"^`(models|tables)\[1\]"):
        load_study(STUDY | {"tables" if field == "mean" else "models": [spec]})
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    "terms", ["*".join(f"I(age + {i})" for i in range(60)), "C(age) * C(visits) * area"]
)
def test_a_formula_with_too_many_terms_is_refused(terms):
    with pytest.raises(InputError, match="too many terms"):
        estimated(survey(), formula=f"pay ~ {terms}", kind="linear")


@pytest.mark.parametrize("weights", [{}, {"weights": "wt"}])
def test_means_and_their_gap_are_those_of_statsmodels(weights):
    people = survey()
    table = estimated(people, part="tables", rows=["sex"], mean="pay", **weights)
    cases = (weighted(people) if weights else people.assign(wt=1)).query("pay > 0")
    fits = [
        smf.wls("pay ~ 1", each, weights=each.wt).fit(cov_type="HC1")
        for _, each in cases.groupby("sex")
    ]
    means, variances = np.array([(fit.params.iloc[0], fit.bse.iloc[0] ** 2) for fit in fits]).T
    assert table.values.to_numpy()[:, 0] == pytest.approx(means)
    assert table.variances.to_numpy()[:, 0] == pytest.approx(variances)
    stated = {"sentence": "Men earn more.", "higher": [1]}
    spec = {"rows": ["sex"], "mean": "pay", "findings": [stated], **weights}
    found = replication.rate(people, people, STUDY | {"tables": [spec]}).findings.iloc[0]
    assert found.z == pytest.approx((means[0] - means[1]) / variances.sum() ** 0.5)
    assert (found.fate, found.group_size) == ("holds", (cases.sex == 1).sum())


def test_weighted_percentages_are_those_of_statsmodels():
    people, spec = survey(), {"rows": ["area"], "column": "owns"}
    table, cases = estimated(people, part="tables", weights="wt", **spec), weighted(people)
    fit = smf.wls("I(100 * owns) ~ 0 + area", cases, weights=cases.wt).fit(cov_type="HC0")
    assert table.values[1].to_numpy() == pytest.approx(fit.params.to_numpy())
    assert table.variances[1].to_numpy() == pytest.approx(fit.bse.to_numpy() ** 2)
    assert np.array_equal(table.records, pd.crosstab(cases.area, cases.owns))
    spec["findings"] = [{"sentence": "More own.", "columns": [1], "higher": ["a"], "lower": ["b"]}]
    rated = replication.rate(people, people, STUDY | {"tables": [spec | {"weights": "wt"}]})
    gap = fit.t_test([1, -1, 0])
    assert rated.findings.original[0] == pytest.approx(gap.effect.item())
    assert rated.findings.z[0] == pytest.approx(gap.tvalue.item(), rel=0.02)


def test_equal_weights_change_nothing_in_a_table():
    spec = {"rows": ["health"], "column": "owns"}
    people = survey(1, 900).assign(wt=250)
    first, second = (people.assign(owns=1 * (people.age > cut)) for cut in (50, 40))
    plain, even = (
        replication.rate(first, second, STUDY | {"tables": [spec | more]})
        for more in ({}, {"weights": "wt"})
    )
    assert len(plain.findings)
    for part in ("findings", "estimates", "ratings"):
        pd.testing.assert_frame_equal(getattr(plain, part), getattr(even, part))


def shown(people, **parts):
    cells = replication.rate(people, survey(2), STUDY | parts).estimates
    return cells.dropna(subset="value").groupby("exhibit").row.agg(set).to_dict()


def test_a_few_records_are_hidden_however_much_they_weigh():
    people = survey()
    people.loc[100:103, ["area", "wt", "owns"]] = [["rare", 1e6, i % 2] for i in range(4)]
    means = {"name": "means", "rows": ["area"], "mean": "pay", "weights": "wt"}
    shares = {"name": "shares", "rows": ["area"], "column": "owns", "weights": "wt"}
    for spec in (means, shares):
        (rows,) = shown(people, tables=[spec]).values()
        assert len(rows) == 2 and rows < {*"abc"}
    model = {"formula": "pay ~ area * age", "kind": "linear", "weights": "wt"}
    (terms,) = shown(people, models=[model]).values()
    assert "Age, per unit" in terms
    assert not any("rare" in term or term == "Intercept" for term in terms)


def test_a_slope_is_hidden_if_its_reference_is_a_few_records():
    people = survey().query("pay > 0")
    people = people.drop(people.query("sex == 1 and area == 'a'").index[4:])
    model = estimated(people, formula="pay ~ area * sex * age", kind="linear")
    assert model.records.pay["Age, per unit"] == model.records.pay.iloc[-1] == 4


def test_records_with_no_events_are_tallied_as_such():
    spec = {"formula": "owns ~ age", "positive": [1]}
    model = estimated(survey(), lambda people: people[people.owns == 0], **spec)
    assert [*model.split.loc["Intercept"]] == [0, model.size]


@pytest.mark.parametrize("spec", [{"mean": "pay"}, {"column": "owns", "weights": "wt"}])
def test_a_release_with_nobody_in_a_table_scores_nothing(spec):
    people, study = survey(), STUDY | {"tables": [{"rows": ["sex", "area"], **spec}]}
    rating = replication.rate(people, people.assign(pay=-8, wt=0), study).ratings.iloc[0]
    assert (rating.estimated, rating.roe) == (0, 0)


def test_a_negative_mean_scores_by_its_size_and_sign():
    people = survey().assign(pay=np.arange(500) % 7 - 100)
    releases = {"half": people.assign(pay=people.pay / 2), "turned": people.assign(pay=-people.pay)}
    rated = replication.rate(
        people, releases, STUDY | {"tables": [{"rows": ["sex"], "mean": "pay"}]}
    )
    assert [*rated.ratings.roe] == pytest.approx([0.5, 0])


def test_a_mean_does_not_give_back_a_few_people():
    people = survey().assign(visits=lambda p: 1 * ((p.area != "a") & (p.owns == 1)))
    people.loc[people.index[people.area == "a"][:2], "visits"] = 1
    assert "a" not in shown(people, tables=[{"name": "t", "rows": ["area"], "mean": "visits"}])["t"]
    people.loc[100:102, "age"] = 99
    every = {"name": "all", "rows": ["sex"], "mean": "pay"}
    most = every | {"name": "most", "where": {"age": {"max": 90}}}
    assert [*shown(people, tables=[every, most])] == ["all"]


def test_every_step_takes_such_a_study():
    term = {"sentence": "It rises.", "term": "area:sex", "levels": ["b", 2]}
    plain = {"outcome": "owns", "positive": [1], "predictors": ["age"]}
    models = [
        EARNINGS | {"findings": [term, {"sentence": "So does this.", "predictor": "age"}]},
        {"formula": "health ~ age", "kind": "ordered", "weights": "wt"},
    ]
    tables = [{"name": "means", "rows": ["sex"], "mean": "pay", "weights": "wt"}]
    study = load_study(STUDY | {"models": [plain, *models], "tables": tables})
    fewer = load_study(STUDY | {"models": [plain]})
    first, second = (read(survey(seed), study) for seed in (1, 2))

    rated = replication.rate(first, second, study)
    assert (rated.ratings.estimated == 1).all()
    assert "sex: Female (against Male) × area: b (against a)" in {*rated.findings.subject}
    told = render(
        "narrative.md", data="own", brief=False, **exhibit_facts(rated, "means", ["outside"])
    )
    assert "the mean is" in told and "share is" not in told

    scores, without = (score_release(first, second, each) for each in (study, fewer))
    assert [m["cio"] for m in scores["models"]] == pytest.approx([*rated.ratings.cio_raab[1:]])
    assert scores["cio"] != without["cio"]
    assert all(scores[name] == without[name] for name in ("utility", "utility_2023", "cio_2023"))
    assert sample_curves(first, study).utility.equals(sample_curves(first, fewer).utility)
    assert score_samples(first, study, [0.5], 1, 1).equals(score_samples(first, fewer, [0.5], 1, 1))

    narrow = {"variables": [name for name in study.variables if name != "wt"]}
    study = load_study(STUDY | {"models": models, "tables": tables, "experiments": narrow})
    narrowed = experiment_population(first, study)[1]
    assert (narrowed.models, narrowed.tables) == (study.models[:1], ())
