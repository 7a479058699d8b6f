import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import replication
from replication.cli import _setting, main

STUDY = """\
title = "Toy"
variables = ["area", "age", "sex", "tenure"]
numeric = ["age"]
keys = ["area", "age", "sex"]
targets = ["tenure"]
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(3)
    columns = {"area": ["01", "02", "10"], "age": range(20, 40), "sex": [*"fm"], "tenure": [*"abc"]}
    people = pd.DataFrame(
        {name: random.choice(list(codes), 900) for name, codes in columns.items()}
    )
    people.to_csv("people.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)


def run(line):
    return main(line.split())


def test_synthesise_then_score(capsys):
    assert run("synthesise people.csv --study study.toml -m 2 --rows 500 --out made") == 0
    files = capsys.readouterr().out.split()
    assert [len(pd.read_csv(file)) for file in files] == [500, 500]
    assert set(pd.read_csv("made/synthetic-02.csv", dtype=str).area) == {"01", "02", "10"}

    assert run(f"score people.csv people.csv {files[0]} --study study.toml --json") == 0
    copy, release = json.loads(capsys.readouterr().out)
    assert copy["utility"] == copy["tcap"] == 1 > release["utility"]
    assert copy["cio"] is None


def test_the_plain_report_gives_reasons_and_denominators(capsys):
    assert run("score people.csv people.csv --study study.toml") == 0
    report = capsys.readouterr().out
    assert "undefined. The study has no model" in report
    assert "tenure from 3 keys" in report


def test_the_starter_study_works_as_it_stands(capsys, tmp_path):
    assert run("init people.csv") == 0
    (tmp_path / "starter.toml").write_text(capsys.readouterr().out)
    assert run("synthesise people.csv --study starter.toml --out made") == 0


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("standin --rows 2000 --out people.csv", "people.csv"),
        ("synthesise people.csv --study study.toml --out .", "synthetic-01.csv"),
    ],
)
def test_no_command_overwrites_a_file(tmp_path, capsys, line, file):
    (tmp_path / "synthetic-01.csv").write_text("mine")
    before = (tmp_path / file).read_bytes()
    assert run(line) == 1
    assert "already" in capsys.readouterr().err
    assert (tmp_path / file).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("synthesise people.csv --study study.toml --method bootstrap --out x", "real records"),
        ("synthesise people.csv --study study.toml --set min_lef=3 --out x", "min_leaf"),
        ("synthesise people.csv --study study.toml --set m=3 --out x", "as an option"),
        ("score poeple.csv people.csv --study study.toml", "poeple.csv"),
        ("verify nowhere", "replication build"),
    ],
)
def test_a_mistake_is_one_message_and_a_failure(capsys, line, message):
    assert run(line) == 1
    error = capsys.readouterr().err
    assert message in error
    assert "Traceback" not in error


def test_an_unexpected_error_quotes_no_record(monkeypatch, capsys):
    def fail(_):
        raise KeyError(7 * 1111)

    monkeypatch.setattr(replication, "starter", fail)
    assert run("init people.csv") == 1
    error = capsys.readouterr().err
    assert "KeyError" in error
    assert "7777" not in error


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("5", 5),
        ("1e-4", 1e-4),
        ("True", True),
        ("cart-rates", "cart-rates"),
        ("0.01,0.1", [0.01, 0.1]),
        ('["cart", pram]', ["cart", "pram"]),
    ],
)
def test_settings_are_typed(typed, value):
    assert _setting(f"name={typed}") == ("name", value)


def test_help_loads_no_numerical_library():
    program = "import sys, replication.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "replication.cli" in loaded.split()
    assert not {"numpy", "pandas", "numba"} & set(loaded.split())
