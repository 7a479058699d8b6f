"""A stranger's two small files become a whole book, which leaks nothing and obeys no label."""

import json
import re
import subprocess
import sys
from html import unescape

import numpy as np
import pandas as pd
import pytest

AREA, INCOME = "ZQ7XK", 987654.25
LEAK = re.compile(rb"ZQ7XK|987[,. ]?654|9\.8765\d*e")
LABELS = ["<b>x</b>", "a|b", "$5 to $10", "{ref}", "=1+1"]
STUDY = """
title = "Censo <b>x</b>"
variables = ["edad", "sexo", "región", "salud", "ingreso"]
numeric = ["edad", "ingreso"]
keys = ["región", "sexo", "edad"]
targets = ["salud"]

[labels]
"región" = { N = "<b>x</b>", S = "a|b" }
salud = { 1 = "$5 to $10", 2 = "{ref}" }
sexo = { m = "=1+1" }

[[tables]]
rows = ["sexo"]
column = "salud"

[[tables]]
rows = ["región"]
column = "salud"
where = { edad = { max = 90 } }

[[tables]]
rows = ["región"]
column = "sexo"

[[tables]]
rows = ["sexo"]
column = "ingreso"

[[models]]
outcome = "salud"
positive = [1]
predictors = ["edad", "sexo", "región", "ingreso"]
"""


def run(folder, *arguments):
    """What the command prints, from its own process, so that kernels and Sphinx are heard too."""
    paths = [str(folder / word) if word.endswith((".csv", ".toml")) else word for word in arguments]
    done = subprocess.run([sys.executable, "-m", "replication", *paths], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The last record has the invented values, and the release copies it."""
    folder, rng, place = tmp_path_factory.mktemp("censo"), np.random.default_rng(1), np.arange(50)
    people = pd.DataFrame(
        {
            "edad": rng.integers(18, 80, 50),
            "sexo": np.where(place % 2, "f", "m"),
            "región": np.where(place // 2 % 2, "N", "S"),
            "salud": 1 + place // 4 % 2,
            "ingreso": rng.normal(20_000, 9_000, 50).round(),
        }
    ).astype({"región": object})
    people.loc[49, ["edad", "región", "ingreso"]] = 97, AREA, INCOME
    release = people.apply(lambda column: rng.permutation(column))
    release.loc[49] = people.loc[49]
    people.to_csv(folder / "censo.csv", index=False)
    release.to_csv(folder / "copia.csv", index=False)
    (folder / "study.toml").write_text(STUDY, encoding="utf-8")
    assert len(LEAK.findall((folder / "censo.csv").read_bytes())) == 2
    return folder


@pytest.fixture(scope="module")
def built(folder):
    out = folder / "build"
    files = ["--data", "censo.csv", "--study", "study.toml", "--synthetic", "copia.csv"]
    files += ["--only", "a", "b"]
    (folder / "build.log").write_bytes(run(folder, "build", *files, "--quick", "--out", str(out)))
    return out


def markup(built, page):
    return (built / "html" / f"{page}.html").read_text(encoding="utf-8")


def words(built, page):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", markup(built, page))).split())


def test_the_invented_values_are_nowhere_outside_the_cache(folder, built):
    files = [file for file in built.rglob("*") if file.is_file()]
    parts = {file: file.relative_to(built).parts[0] for file in files}
    assert {"html", "notebooks", "results", ".work", "cache"} <= {*parts.values()}
    assert {parts[file] for file in files if LEAK.search(file.read_bytes())} == {"cache"}
    assert not LEAK.search((folder / "build.log").read_bytes())


def test_no_other_command_prints_or_writes_them_and_our_own_release_can_be_scored(folder):
    study = ["--study", "study.toml"]
    printed = run(folder, "init", "censo.csv")
    printed += run(folder, "synthesise", "censo.csv", *study, "--out", str(folder / "ours"))
    scored = run(
        folder, "score", "censo.csv", "copia.csv", "ours/synthetic-01.csv", *study, "--json"
    )
    assert not LEAK.search(printed + scored + (folder / "ours/synthetic-01.csv").read_bytes())
    assert [0 < each["utility"] < 1 for each in json.loads(scored)] == [True, True]


def test_labels_stay_text_in_pages_and_result_tables(built):
    shown = words(built, "notebooks/own_analyses")
    assert [label for label in LABELS if label not in shown] == []
    pages = [*(built / "html").rglob("*.html")]
    assert [page.name for page in pages if b"<b>x</b>" in page.read_bytes()] == []
    assert not re.search(r"\\\(5 to", markup(built, "notebooks/own_analyses"))
    cells = {
        cell
        for table in (built / "results").rglob("*.csv")
        for cell in pd.read_csv(table, header=None, dtype=str).fillna("").to_numpy().flat
    }
    assert any("=1+1" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_no_result_has_the_digits_that_would_spell_out_a_count(built):
    tables = [pd.read_csv(path) for path in (built / "results").rglob("*.csv")]
    ours = [table[table.data == "user-supplied data"].select_dtypes(float) for table in tables]
    values = np.concatenate([table.to_numpy().ravel() for table in ours])
    fractions = values[np.isfinite(values)]
    fractions = fractions[fractions % 1 > 0]
    assert len(fractions) > 200
    assert all(value == float(f"{value:.3g}") for value in fractions)


def test_samples_too_small_to_score_are_reported_as_such(built):
    assert "The verdict on your synthetic data" in words(built, "index")
    for page in ("a", "b"):
        assert "too small to score" in words(built, f"notebooks/experiments/{page}")


def test_the_book_is_about_their_data_and_says_how_to_add_the_rest(built):
    assert "Censo <b>x</b>: 50 records of 5 variables" in words(built, "index")
    assert "stand-in is simulated" not in words(built, "notebooks/data")
    assert "beyond/frontier" not in markup(built, "index")
    assert "--only frontier" in words(built, "notebooks/beyond/frontier")
