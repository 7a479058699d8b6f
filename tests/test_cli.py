import io
import json
import subprocess
import sys
import tomllib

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


def test_score_refuses_the_original_as_its_own_holdout(capsys):
    assert run("score people.csv people.csv --study study.toml --holdout people.csv") == 1
    assert "only people who are not in the original" in capsys.readouterr().err


def test_the_plain_report_gives_reasons_and_denominators(capsys):
    assert run("score people.csv people.csv --study study.toml") == 0
    report = capsys.readouterr().out
    assert "undefined. The study has no model" in report
    assert "tenure from 3 keys" in report


def test_the_starter_study_works_as_it_stands(capsys, tmp_path):
    assert run("init people.csv") == 0
    printed = capsys.readouterr().out
    assert run("init people.csv --out starter.toml") == 0
    assert (tmp_path / "starter.toml").read_text("utf-8") == printed
    assert run("synthesise people.csv --study starter.toml --out made") == 0


def test_output_is_utf_8_whatever_the_code_page(monkeypatch):
    pd.read_csv("people.csv").rename(columns={"sex": "płeć"}).to_csv("polish.csv", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert run("init polish.csv") == 0
    assert "płeć" in tomllib.loads(sys.stdout.buffer.getvalue().decode())["variables"]


def test_score_needs_no_cache_and_no_shell_to_expand_a_star(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("replication.scoring.user_cache_path", lambda _: tmp_path / "people.csv/x")
    pd.read_csv("people.csv", dtype=str).head(450).to_csv("people-2.csv", index=False)
    assert run("score people.csv people*.csv --study study.toml --json") == 0
    assert sorted(each["utility"] == 1 for each in json.loads(capsys.readouterr().out)) == [0, 1]


def test_want_of_memory_says_what_to_change(monkeypatch, capsys):
    monkeypatch.setattr(replication, "synthesise", lambda **_: np.empty(2**60, np.int8))
    assert run("synthesise people.csv --study study.toml --out made") == 1
    assert "Not enough memory. Ask for fewer --rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("standin --rows 2000 --out people.csv", "people.csv"),
        ("init people.csv --out study.toml", "study.toml"),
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
        ("[[0.2,0.5,2.0],[0.3, 0.6, 1.5]]", [[0.2, 0.5, 2.0], [0.3, 0.6, 1.5]]),
        ("[a,b],[c]", [["a", "b"], ["c"]]),
        ('"Leeds, [north]"', "Leeds, [north]"),
        ("0.1,", [0.1]),
        ("[]", []),
        ("", ""),
    ],
)
def test_settings_are_typed(typed, value):
    assert _setting(f"name={typed}") == ("name", value)


def test_a_setting_with_a_stray_bracket_is_named(capsys):
    with pytest.raises(SystemExit):
        run("build --set sizes=[[1,2]")
    assert "brackets or commas of sizes" in capsys.readouterr().err


def test_help_loads_no_numerical_library():
    program = "import sys, replication.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "replication.cli" in loaded.split()
    assert not {"numpy", "pandas", "numba"} & set(loaded.split())
