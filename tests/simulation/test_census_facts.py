"""The full stand-in against the published figures, with filters written out in plain pandas."""

import numpy as np
import pandas as pd
import pytest

from replication.reading import provenance
from replication.reading.published import published
from replication.simulation.conditions import BLANK, condition, evaluate
from replication.simulation.parameters import unfitted_models
from replication.study import experiment_population

WALES = "REGIONP == 11 and ECONPRIM in [1, 2, 3, 4, 5, 6] and RESIDSTA != 3 and WELSHLAN.notna()"
CLASSED = "AGE >= 16 and SOCLASS in [1, 2, 3, 4, 5, 6]"
TRAVELS = "TRANWORK.notna() and TRANWORK != -8"
SUBSETS = {
    4904: "ETHGROUP == 6 and SEX == 1",
    4512: "ETHGROUP == 6 and SEX == 2",
    9416: "ETHGROUP == 6",
    29724: "ETHGROUP in [5, 6, 7]",
    95177: "DISTMOVE.notna() and DISTMOVE not in [-8, -1]",
    14016: f"{WALES} and SEX == 1 and 16 <= AGE <= 64",
    9843: f"{WALES} and SEX == 2 and 16 <= AGE <= 59",
    340958: f"{CLASSED} and SEX == 1",
    292852: f"{CLASSED} and SEX == 2",
    3532: "AREAP == 51 and AGE >= 50",
    26124: f"{TRAVELS} and AREAP in [51, 53, 64, 70, 83, 85, 181, 182, 184, 201, 207]",
    2048: f"{TRAVELS} and AREAP == 184",
    419550: "30 <= AGE <= 60 and RESIDSTA != 3",
    540967: "SEX == 1",
    575241: "SEX == 2",
    894115: "AGE >= 16",
    647323: "AGE >= 16 and SOCLASS.notna()",
    866097: "AGE >= 16 and CARS.notna()",
    104267: "REGIONP == 9",
}
HOUSEHOLD_SAR_GROUPS = [513104, 4706, 1974, 1731, 8156, 4562, 1374, 1392, 1902, 2993]


@pytest.fixture(scope="module")
def counts(standin, sar_study):
    return provenance.counts(standin, sar_study)


@pytest.fixture(scope="module")
def midlands(standin, sar_study):
    return experiment_population(standin, sar_study)[0]


def test_it_has_the_sars_size_and_geography(standin):
    assert len(standin) == 1_116_181
    assert standin[["AREAP", "DCOUNTY", "REGIONP"]].nunique().tolist() == [278, 63, 12]


def test_every_appendix_b_subset_is_checked():
    assert set(published("taub-appendixB-subsets").n) == set(SUBSETS) - {104267}


@pytest.mark.parametrize("size", SUBSETS)
def test_each_subset_is_near_its_published_size(standin, counts, size):
    found = standin.eval(SUBSETS[size]).sum()
    assert found == pytest.approx(size, rel=0.05 if size < 5000 else 0.03)
    assert counts.found[counts.published == size].tolist() == [found]


@pytest.mark.parametrize("target", ["LTILL", "FAMTYPE", "TENURE"])
def test_tcap_baselines_are_within_a_hundredth(midlands, target):
    printed = published("elliot-text-figures").set_index("name").value[f"baseline_{target}"]
    shares = midlands[target].value_counts(normalize=True, dropna=False)
    assert (shares**2).sum() == pytest.approx(printed, abs=0.01)


def test_the_west_midlands_has_appendix_as_values_and_missing_shares(midlands):
    printed = published("elliot-appendixA-variables").set_index("variable")
    assert midlands.nunique().to_dict() == printed.n_values.to_dict()
    missing = 100 * midlands[printed.index].isna().mean()
    np.testing.assert_allclose(missing, printed.pct_missing.fillna(0), atol=1)


def test_ethnic_shares_are_within_a_twentieth_of_their_own_value(standin):
    expected = np.array(HOUSEHOLD_SAR_GROUPS) / sum(HOUSEHOLD_SAR_GROUPS)
    found = standin.ETHGROUP.value_counts(normalize=True, sort=False)
    np.testing.assert_allclose(found, expected, rtol=0.05)


def test_minority_groups_live_where_owens_table_puts_them(standin):
    regions = 100 * pd.crosstab(standin.ETHGROUP, standin.REGIONP, normalize="index")
    found = [regions.loc[3, [5, 6]].sum(), regions.loc[6, 9], regions.loc[6, 2], regions.loc[8, 12]]
    np.testing.assert_allclose(found, [77.1, 20.7, 19.9, 6.7], atol=0.5)


def test_leventhals_target_group_has_its_published_share(standin):
    target = standin.eval("RELAT == 1 and AGE >= 55 and ECPOSFHP == 1 and TENURE == 1")
    assert 100 * target.sum() / (standin.AGE >= 16).sum() == pytest.approx(1.46, abs=0.05)


def test_the_fitted_file_still_meets_every_target_on_a_visible_variable(standin):
    people = {
        name: standin[name].astype(float).fillna(BLANK).to_numpy(np.int16) for name in standin
    }
    people["communal"] = standin.RELAT.isna().to_numpy(np.int16)
    checked = 0
    for model in unfitted_models():
        for target in model.targets if model.name in people else ():
            answers = people[model.name][evaluate(condition(target.when), people) > 0]
            found = target.groups @ np.bincount(answers - BLANK, minlength=300)[model.codes - BLANK]
            scale = 1 if target.kind == "counts" else found.sum() / target.sizes.sum()
            wanted = target.sizes * scale
            allowed = 4 * np.sqrt(wanted) + 0.01 * wanted
            assert (abs(found - wanted) <= allowed).all(), (model.name, target.name)
            checked += 1
    assert checked > 80


def test_the_stand_in_is_not_identified_as_the_sar(standin, sar_study, counts, tmp_path):
    identifying = counts[counts.identifies]
    assert len(identifying) == 7
    # Areas have the same sizes on every seed, so no lucky seed could pass for the SAR.
    assert (abs(identifying.found - identifying.published).iloc[1:4] > 20).all()
    path = tmp_path / "gb91ind.tab"
    path.write_text("Only the hash of this file is read.")
    assert provenance.identify(provenance.file_hash(path), standin, sar_study).kind == "unverified"
