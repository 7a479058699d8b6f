import re

import numpy as np
import pandas as pd
import pytest

from replication import InputError, load_study, read, starter
from replication.reading.censuses import SHIPPED


def survey(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "folio": np.arange(rows) + 1,
            "nombre": [f"Persona {i}" for i in range(rows)],
            "edad": rng.integers(0, 90, rows),
            "sexo": rng.choice(["hombre", "mujer"], rows),
            "región": rng.choice(["01", "02", "10"], rows),
            'salud "x"': rng.choice([1, 2, -9], rows),
            "ingreso": rng.normal(9000, 8000, rows).round(2),
            "weight": rng.uniform(1, 50, rows),
        }
    )


@pytest.mark.parametrize("rows", [50, 2000])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"index": True}])
def test_the_starter_loads_as_it_stands_without_identifiers_or_weights(saved, rows, style):
    path = saved("Censo, 2020\n\n" + survey(rows).to_csv(**{"index": False, **style}))
    study = load_study(saved(starter(path), "study.toml"))
    assert {*study.variables} == {"edad", "sexo", "región", 'salud "x"', "ingreso"}
    assert study.numeric == ("edad", "ingreso")
    assert (study.keys, study.targets) == (("región", "edad", "sexo"), ('salud "x"',))
    assert study.models and study.tables
    assert read(path, study).ingreso.tolist() == survey(rows).ingreso.tolist()


@pytest.mark.parametrize("rows", [12, 500])
def test_no_rare_value_is_printed(rows):
    frame = survey(rows).astype(object)
    frame.loc[3, ["región", "ingreso", "edad", "sexo"]] = ["ZZ77", 987654.25, "unsure", -999]
    text = starter(frame)
    assert "región" in text
    for value in ("ZZ77", "987654", "unsure", "-999", "Persona"):
        assert value not in text


@pytest.mark.parametrize("columns", [slice(None), ["nombre", "sexo"]])
def test_a_first_record_is_never_printed_as_a_header(saved, columns):
    with pytest.raises(InputError, match="No header"):
        starter(saved(survey(50).loc[:, columns].to_csv(index=False, header=False)))


def test_the_starter_finds_the_quantities_of_a_real_census(saved):
    study = load_study(saved(starter(SHIPPED["acs"]), "study.toml"))
    assert {*study.numeric} == {"AGEP", "DENSITY", "PINCP", "POVPIP"}
    assert not {"PWGTP", "WGTP"} & {*study.variables}
    people = read(SHIPPED["acs"], study)
    assert people.PINCP.isna().equals(people.AGEP < 15)


@pytest.mark.parametrize("seed", range(15))
def test_any_few_columns_of_any_length_give_a_study_that_reads(saved, seed):
    rng = np.random.default_rng(seed)
    frame = survey(int(rng.choice([3, 25, 300])), seed).assign(same=1, empty=None)
    columns = ["sexo", *rng.choice(frame.columns.drop("sexo"), rng.integers(5), replace=False)]
    path = saved(frame[columns].to_csv(index=False))
    assert len(read(path, saved(starter(path), "study.toml"))) == len(frame)


def test_the_starter_guesses_as_an_analyst_would():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "SERIAL": np.arange(600) // 3,
            "YEAR": 2019,
            "STATEFIP": rng.integers(1, 40, 600),
            "height": rng.normal(170, 9, 600).round(),
            "weight": rng.normal(75, 12, 600).round(),
            "PERWT": rng.integers(1, 400, 600),
            "risk_factor": rng.choice(["high", "low"], 600),
            "INCTOT": np.where(rng.random(600) < 0.1, 9999999, rng.integers(0, 900, 600) * 100),
            "cars": rng.choice(["0", "1", "2", "X"], 600),
            "CARS": rng.choice(["Y", "N"], 600),
            "smokes": rng.choice(["Y", "N"], 600),
        }
    )
    study = load_study(text := starter(frame))
    assert {*frame} - {*study.columns} == {"SERIAL", "YEAR", "PERWT", "CARS"}
    assert study.numeric == ("height", "weight", "INCTOT")
    assert study.missing == {"INCTOT": (9999999,), "cars": ("X",)}
    filled = re.sub(r'(?m)^# (\[labels.*|.* = )("")?$', lambda m: m[1] + '"a"' * bool(m[2]), text)
    assert load_study(filled).labels == {"cars": dict.fromkeys([0, 1, 2, "X"], "a")}
