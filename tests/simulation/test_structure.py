"""Rules that no record may break, and the structure that makes a census hard to synthesise."""

import numpy as np
import pandas as pd
import pytest

MAJOR_GROUPS = [1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9]
IN_WORK = "ECONPRIM in [1, 2, 3, 4, 5]"

ASKED_EXACTLY_WHEN = {
    "ECONPRIM": "AGE >= 16",
    "WELSHLAN": "REGIONP == 11 and AGE >= 3",
    "QUALEVEL": "QUALNUM != 0",
    "ECPOSFHP": "FAMTYPE != 0",
    **dict.fromkeys(["TRANWORK", "DISTWORK"], IN_WORK),
    **dict.fromkeys(["HOURS", "OCCSUBMJ", "OCCMAJOR", "INDUSDIV", "SEGROUP"], "SOCLASS.notna()"),
    **dict.fromkeys(["RELAT", "TENURE", "CARS", "CENHEAT", "DEPCHILD"], "CESTSTAT.isna()"),
}

NOBODY = {
    "a working child": "AGE < 16 and (SOCLASS.notna() or HOURS.notna() or TRANWORK.notna())",
    "a married child": "AGE < 16 and MSTATUS != 1",
    "a child head or partner": "AGE < 16 and RELAT in [1, 2, 3]",
    "a child in a childless family": "AGE < 16 and FAMTYPE in [1, 3, 4, 6, 8]",
    "a qualified minor": "AGE < 18 and QUALNUM != 0",
    "a driver of 16": "AGE < 17 and TRANWORK == 5",
    "an infant migrant": "AGE < 1 and DISTMOVE.notna()",
    "a worker without a class": "ECONPRIM in [1, 2, 3, 4] and SOCLASS.isna()",
    "a part-timer on long hours": "ECONPRIM == 2 and HOURS > 30",
    "a full-timer on short hours": "ECONPRIM == 1 and 0 < HOURS <= 30",
    "sick but not ill": "ECONPRIM == 8 and LTILL == 2",
    "an unmarried spouse": "RELAT == 2 and MSTATUS not in [2, 3]",
    "a spouse outside a marriage": "RELAT == 2 and FAMTYPE not in [1, 2, 3]",
    "a cohabitee outside a couple": "RELAT == 3 and FAMTYPE not in [4, 5, 6]",
    "a family in an institution": "CESTSTAT.notna() and FAMTYPE != 0",
    "a visiting head": "RESIDSTA == 3 and RELAT == 1",
    "uncounted children": "FAMTYPE in [2, 5, 7] and DEPCHILD != 1",
    "a Scottish tenure elsewhere": "TENURE in [8, 9, 10] and REGIONP != 12",
    "an English tenure in Scotland": "TENURE == 7 and REGIONP == 12",
    "a head at odds with themselves": f"RELAT == 1 and {IN_WORK} and ECPOSFHP in [2, 3]",
    "a home worker who commutes": "TRANWORK == 0 and DISTWORK != -2",
    "a professional in a manual job": "SOCLASS == 1 and OCCMAJOR not in [1, 2]",
    "a self-employed employee": "ECONPRIM in [1, 2] and SEGROUP in [3, 5, 15, 16, 17]",
    "a soldier in another group": "SOCLASS == 7 and SEGROUP != 19",
}


@pytest.mark.parametrize("variable", ASKED_EXACTLY_WHEN)
def test_a_variable_is_blank_exactly_where_it_does_not_apply(standin, variable):
    assert (standin[variable].notna() == standin.eval(ASKED_EXACTLY_WHEN[variable])).all()


@pytest.mark.parametrize("rule", NOBODY)
def test_nobody_is(standin, rule):
    assert not standin.eval(NOBODY[rule]).any()


def test_each_occupation_lies_in_its_major_group(standin):
    pairs = standin[["OCCSUBMJ", "OCCMAJOR"]].dropna().drop_duplicates()
    assert set(pairs.itertuples(index=False)) == {(-8, -8), *enumerate(MAJOR_GROUPS, start=1)}


def test_areas_nest_in_counties_and_counties_in_regions(standin):
    places = standin[["AREAP", "DCOUNTY", "REGIONP"]].drop_duplicates()
    assert places.AREAP.is_unique
    assert (places.groupby("DCOUNTY").REGIONP.nunique() == 1).all()
    known = places.set_index("AREAP").loc[[35, 51, 57, 184]]
    assert known.to_numpy().tolist() == [[3, 10], [5, 2], [7, 9], [32, 3]]


def test_every_code_has_a_label_and_every_label_is_used(standin, sar_study):
    for name in standin.select_dtypes("category"):
        assert set(standin[name].cat.categories) == set(sar_study.labels[name]), name


@pytest.mark.parametrize(
    ("among", "outcome"),
    [
        (IN_WORK, "TRANWORK == 7"),
        ("30 <= AGE <= 60", "LTILL == 1"),
        (f"{IN_WORK} or ECONPRIM == 6", "ECONPRIM == 6"),
        ("WELSHLAN.notna()", "WELSHLAN == 4"),
    ],
)
def test_rare_outcomes_vary_by_area_and_group_far_beyond_chance(standin, among, outcome):
    asked = standin.eval(among)
    for rows, least in (("AREAP", 10), ("ETHGROUP", 2)):
        table = standin.eval(outcome)[asked].groupby(standin[rows][asked]).agg(["mean", "size"])
        rate = np.average(table["mean"], weights=table["size"])
        chi_squared = (table["size"] * (table["mean"] - rate) ** 2).sum() / (rate * (1 - rate))
        assert chi_squared > least * (len(table) - 1), rows


def test_birthplace_depends_on_age_differently_in_each_group(standin):
    british_born = standin.COBIRTH.isin([1, 2, 3])
    shares = british_born.groupby([standin.ETHGROUP, pd.cut(standin.AGE, [-1, 15, 40, 99])]).mean()
    white, pakistani = shares[1].to_numpy(), shares[6].to_numpy()
    assert white.min() > 0.9
    assert pakistani[0] > 0.8 > pakistani[1] > 0.1 > pakistani[2]
