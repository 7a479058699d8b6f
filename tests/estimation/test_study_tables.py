import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from replication.estimation.study_models import formula_of
from replication.estimation.study_tables import table_of
from replication.estimation.variables import labels
from replication.study import Study
from replication.study.analyses import Between, ModelSpec, TableSpec


def test_blanks_are_a_category_so_the_cells_sum_to_the_file():
    people = pd.DataFrame({"sex": list("mffm"), "n": ["bus", None, None, "car"]}, dtype="category")
    study = Study("", ("sex", "n"))
    table = table_of(TableSpec("", ("sex",), "n"), people, study)(people)
    assert table.records.to_numpy().sum() == 4
    assert labels(table.records.columns, study) == ["bus", "car", "Not applicable"]


def test_codes_that_share_a_label_stay_apart():
    study = Study("", ("group",), labels={"group": {1: "White", 7: "Other", 9: "Other"}})
    assert labels(pd.Index([1, 7, 9], name="group"), study) == ["White", "Other [7]", "Other [9]"]


def test_an_income_is_tabulated_in_round_bands_with_its_missing_code_apart():
    random = np.random.default_rng(1)
    income = np.concatenate([random.normal(20_000, 15_000, 3000), np.zeros(2000), [-9] * 50])
    people = pd.DataFrame({"income": income, "sex": pd.Categorical(random.choice([1, 2], 5050))})
    study = Study("", ("income", "sex"), ("income",), missing={"income": (-9,)})
    table = table_of(TableSpec("", ("income",), "sex"), people, study)(people)
    assert table.size == 5050
    assert len(table.records) <= 11
    assert table.records.loc[-9].sum() == 50
    assert all(band.endswith(("000", " 0")) for band in table.records.index if band != -9)


@pytest.mark.parametrize("kind", ["logit", "linear"])
def test_a_studys_model_matches_a_formula_on_its_subset(census, kind):
    people, study = census("acs")
    outcome, positive = ("DPHY", (1,)) if kind == "logit" else ("AGEP", ())
    spec = ModelSpec("", outcome, ("SEX", "HISP"), positive, kind, {"AGEP": Between(30, 40)})
    model = formula_of(spec, people, study)(people)
    adults = people[people.AGEP.between(30, 40)].assign(ill=lambda d: (d.DPHY == 1) * 1)
    plain = (
        smf.logit("ill ~ SEX + HISP", adults) if positive else smf.ols("AGEP ~ SEX + HISP", adults)
    )
    expected, sound = plain.fit(disp=0), model.scored[:, 0]
    assert sound.sum() >= 5
    assert model.values.to_numpy()[sound, 0] == pytest.approx(
        expected.params[sound].values, abs=1e-4
    )
