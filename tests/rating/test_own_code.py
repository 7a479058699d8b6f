"""`rate`, given an analyst's own frame, formulas and functions."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from replication import Exhibit, Finding, InputError, Terms, percentages, rate
from replication.chapters.store import SOURCES

STUDY = {"variables": ["size", "old", "town", "years", "pay"], "numeric": ["years", "pay"]}


def frame_of(n=1200):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(n),
            "note": [f"Said {i}" for i in random.permutation(n)],
            "size": pd.Categorical(random.choice(list("SML"), n), list("SML"), ordered=True),
            "old": random.random(n) < 0.4,
            "town": random.choice(["Ayr", "ayr", "Bath", "NA"], n),
            "years": random.integers(0, 40, n).astype("int16"),
            "kids": pd.array(random.choice([0, 1, 2, None], n), dtype="Int64"),
            "day": pd.Timestamp("2020", tz="UTC") + pd.to_timedelta(random.integers(0, 99, n), "D"),
            "weight": random.uniform(1, 2, n),
        }
    )
    pay = np.exp(frame.old + frame.years / 20 + random.normal(0, 0.5, n))
    return frame.assign(pay=pay).set_axis(random.permutation(n) + 5)


FRAME = frame_of()


def test_a_formula_is_fitted_as_its_author_would_with_their_own_names():
    def decades(years):
        return years / 10

    formula = "np.log(pay) ~ old + decades(years) + size + town"
    result = rate(FRAME, ["cart-rates", "independent"], exhibits=formula, m=2)
    original = result.estimates.query("method == 'original'").set_index("row").value
    assert original.to_dict() == pytest.approx(smf.ols(formula, FRAME).fit().params.to_dict())
    assert list(result.summary().Rating) == ["No effect", "Severe"]
    assert result.left_out == ["id", "note", "day", "weight"]
    assert "independent: lost" in repr(result)
    assert "would still conclude" in result._repr_html_()


@pytest.mark.parametrize("method", ["cart", lambda d, seed: d.sample(900, random_state=seed)])
def test_a_function_gets_its_authors_types_and_every_column_that_it_uses(method):
    seen = []

    def model(d):
        seen.append(d.copy())
        d["pay"] = np.log(d.pay)
        return smf.wls("pay ~ old + town + day.dt.month", d, weights=d.weight).fit()

    result = rate(FRAME, method, exhibits=[model], m=2)
    used = FRAME.drop(columns=["id", "note"])
    for release in seen[-2:]:
        assert release.dtypes.equals(used.dtypes)
        assert list(release["size"].cat.categories) == list("SML")
        assert all(release[name].dropna().isin(used[name]).all() for name in used)
    assert list(result.ratings.estimated) == [2, 2]
    assert FRAME.equals(frame_of())


def test_a_study_may_be_a_dict_text_or_a_file_and_the_data_a_file(tmp_path):
    text = "\n".join(f"{key} = {value}" for key, value in STUDY.items())
    (tmp_path / "study.toml").write_text(text)
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    first, *others = (
        rate(data, "cart", study, exhibits="pay ~ years", m=1).estimates.value
        for data, study in [(FRAME, STUDY), (FRAME, text), (FRAME, tmp_path / "study.toml")]
    )
    assert all(first.equals(other) for other in others)
    from_file = rate(tmp_path / "data.csv", "cart", exhibits="pay ~ years", m=1).estimates.value
    assert list(from_file[:2]) == pytest.approx(list(first[:2]))


def test_methods_of_every_kind_are_rated_together():
    blurred = FRAME.assign(years=FRAME.years / 2 + 0.25)
    methods = {"mine": [FRAME, FRAME[:900]], "blurred": blurred, "trees": "cart", "pram": "pram"}
    ratings, _, findings, _ = rate(FRAME, methods, exhibits="pay ~ years", m=2, min_leaf=10)
    assert ratings.groupby("method", sort=False).releases.first().tolist() == [2, 1, 2, 1]
    assert findings.query("method == 'blurred'").retention.item() == pytest.approx(2)


def test_with_no_clear_term_the_result_says_why_and_what_to_do():
    result = rate(FRAME, "bootstrap", exhibits="pay ~ size", m=2)
    for shown in repr(result), result._repr_html_():
        assert "Not rated" in shown
        assert "|z| = 4" in shown
    assert "<img" in shown
    null = Finding("Size <b>does not</b> matter.", Terms("L", {"size[T.L]": 1}), null=True)
    stated = rate(FRAME, FRAME, exhibits=Exhibit("Pay", "Pay", "pay ~ size", [null]))
    assert stated.ratings.severity.item() == "No effect"
    assert "<b>does" not in stated._repr_html_()


def test_a_model_hides_the_people_whom_a_table_hides(capsys):
    cells = {"a": (4, 96), "b": (30, 70), "c": (200, 300), "d": (250, 250)}
    rows = [(town, ill) for town, n in cells.items() for ill in [1] * n[0] + [0] * n[1]]
    frame = pd.DataFrame(rows, columns=["town", "ill"])
    table = Exhibit("Table", "", lambda d: percentages(pd.crosstab(d.town, d.ill)))

    def model(d):
        return smf.logit("ill ~ I(town == 'b') + I(town == 'd')", d).fit()

    def hidden(exhibits):
        cells = rate(frame, frame, exhibits=exhibits).estimates
        return set(cells.row[cells.hidden & (cells.exhibit == "model")])

    assert hidden([model]) == set()
    assert "I(town == 'b')[T.True]" in hidden([table, model])
    assert capsys.readouterr().out.count("Optimization") == 2


def test_a_rare_level_is_hidden_and_unnamed_alone_or_in_an_interaction():
    frame = FRAME.assign(town=["secret"] * 9 + ["Ayr", "Bath", "Cork"] * 397)
    frame.loc[frame.town == "secret", "pay"] *= 50
    formula = "pay ~ town * years"
    result = rate(frame, [frame[9:], frame], exhibits=formula)
    shown = repr(result) + result._repr_html_().split("<img")[1].partition(">")[2]
    assert "secret" not in shown + "".join(table.to_csv() for table in result)
    assert result.findings.hidden.any()
    assert "secret" in repr(rate(frame, frame, exhibits=formula, protected=False))


@pytest.mark.parametrize(
    ("exhibit", "study", "message"),
    [
        ("pay ~ yeers", None, "Did you mean 'years'"),
        ("pay ~ Q('yeers')", None, "Did you mean 'years'"),
        ("pay ~ weight", STUDY, "'weight', which is not among the variables"),
        ("town ~ years", None, "must be one number"),
        ("pay", None, "not a formula"),
        (lambda d: smf.ols("pay ~ years", d), None, r"Call `.fit\(\)`"),
        (lambda d: smf.ols("pay ~ years", FRAME).fit(), None, "must use the frame"),
        (smf.ols("pay ~ years", FRAME).fit(), None, "fitted again"),
    ],
)
def test_a_slip_is_explained(exhibit, study, message):
    weight = FRAME.weight  # noqa: F841  It must not stand in for the column.
    with pytest.raises(InputError, match=message):
        rate(FRAME, "cart", study, exhibits=exhibit, m=1)


@pytest.mark.parametrize(("factor", "ratio"), [(2, 0.5), (0.25, 0.25), (-1, 0)])
def test_a_models_size_ratio_follows_its_coefficients(factor, ratio):
    def scaled(original, seed):
        return original.assign(pay=factor * original.pay)

    result = rate(FRAME[["old", "years", "pay"]], scaled, exhibits="pay ~ old + years", m=1)
    assert result.releases.size_ratio.item() == pytest.approx(ratio)


def test_the_guides_examples_run():
    guide = (SOURCES / "book" / "guide" / "own-data.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", guide.split("(rate-your-own)=")[1], re.S)[:2])
    names = {}
    exec(code.replace("replication.rate(wages", "last = replication.rate(wages[::10]"), names)
    assert set(names["last"].findings.null) == {True, False}
    assert "holds" in set(names["last"].findings.fate)
