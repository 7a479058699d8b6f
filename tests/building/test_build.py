import json
import shlex
import stat
import subprocess
import sys
from functools import partial

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from filelock import FileLock

import replication
from replication.chapters.run import Run
from replication.chapters.store import command, manifest
from replication.cli import main
from replication.errors import BuildError, InputError
from replication.reading.study_file import BUILT_IN


def snapshot(out):
    files = (path for name in ("html", "results", "notebooks") for path in (out / name).rglob("*"))
    return {path: path.read_bytes() for path in files if path.is_file()}


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_every_page_and_result_names_its_data(built):
    name = json.loads((built.out / "results/manifest.json").read_text("utf-8"))["data"]["name"]
    for page in ("index", "notebooks/mean", "notebooks/rated", "book/page"):
        assert "data-banner" in (built.out / f"html/{page}.html").read_text("utf-8")
    tables = list((built.out / "results").rglob("*.csv"))
    assert len(tables) == 3
    assert all(set(pd.read_csv(path)["data"]) == {name} for path in tables)


def test_the_verdict_opens_the_page_though_it_is_computed_last(built):
    page = (built.out / "html/notebooks/mean.html").read_text("utf-8")
    assert page.index("There are 4 means") < page.index("Parameters in force")


def test_labels_stay_text(built):
    page = (built.out / "html/notebooks/mean.html").read_text("utf-8")
    assert "In prose: &lt;b&gt;x&lt;/b&gt; a|b $5 to $10 {ref}`nowhere` =1+1" in page
    assert "<b>x</b>" not in page
    assert "'=1+1" in (built.out / "results/tables/mean-labels.csv").read_text("utf-8")


def test_records_are_private_and_the_book_holds_no_path(built_once):
    mode = stat.S_IMODE((built_once.out / "cache").stat().st_mode)
    assert mode == 0o700 or sys.platform == "win32"  # which has access lists instead
    home = str(built_once.out.parent).encode()
    shared = {p: c for p, c in snapshot(built_once.out).items() if p.suffix != ".ipynb"}
    assert [path for path, content in shared.items() if home in content] == []


def test_nothing_runs_when_nothing_changed(built, capsys):
    built.build()
    assert [line for line in capsys.readouterr().err.splitlines() if "Data:" not in line] == []


def test_a_changed_value_is_recomputed_and_the_users_files_are_kept(built):
    before = pd.read_csv(built.out / "results/means.csv").age
    for folder in (".", "results", "html/notebooks"):
        (built.out / folder / "mine.txt").write_text("mine")
    people = pd.read_csv(built.data)
    people.loc[0, "age"] = 95
    people.to_csv(built.data, index=False)
    (built.out / "cache/frame-0123.csv").write_text("an earlier run's records")
    built.build()
    assert not pd.read_csv(built.out / "results/means.csv").age.equals(before)
    assert len(list(built.out.rglob("mine.txt"))) == 3
    assert len(list((built.out / "cache").iterdir())) == 1


def test_the_printed_command_changes_one_chapter_and_what_reads_it(built, monkeypatch):
    monkeypatch.chdir(built.out.parent)
    monkeypatch.setattr(replication, "build", partial(replication.build, root=built.root))
    page = BeautifulSoup((built.out / "html/notebooks/mean.html").read_bytes(), "html.parser")
    printed = page.select_one(".parameters pre").text
    assert main(shlex.split(printed.replace("NAME=VALUE", "samples=3"))[1:]) == 0
    total = pd.read_csv(built.out / "results/total.csv")
    assert (total.means.item(), total.data.item()) == (3, "user-supplied data")


def test_the_printed_command_keeps_folders_below_the_working_one_and_settings(toy, monkeypatch):
    monkeypatch.chdir(toy.out.parent)
    data = toy.data.replace(toy.root / "my people.csv")
    run = Run(data, toy.study, [data], 7, True, toy.out, toy.out)
    assert command(run, {"samples": 3}, "mean") == (
        "replication build --data 'sources/my people.csv' --study study.toml "
        "--synthetic 'sources/my people.csv' --seed 7 --quick --out out --only mean --set=samples=3"
    )


@pytest.mark.parametrize(
    "changes",
    [
        lambda toy: {"data": None, "study": None},
        lambda toy: {"data": pd.read_csv(toy.data).head(150)},
        lambda toy: {"synthetic": [toy.data]},
        lambda toy: {"seed": 2},
        lambda toy: {"quick": True},
    ],
)
def test_only_never_replaces_a_book_made_from_other_inputs(built, changes):
    before = snapshot(built.out)
    with pytest.raises(InputError, match=r"other data.*--data people\.csv"):
        built.build(only=["mean"], **changes(built))
    assert snapshot(built.out) == before


def test_a_failing_cell_names_its_chapter_quotes_no_record_and_keeps_the_book(built):
    before = snapshot(built.out)
    edit(built.root / "notebooks/mean.py", "ages = [", "raise KeyError(7 * 1111)\nages = [")
    with pytest.raises(BuildError, match="chapter mean failed with KeyError") as failure:
        built.build()
    assert "7777" not in str(failure.value)
    assert snapshot(built.out) == before


def test_a_broken_reference_names_its_page_and_keeps_the_book(built):
    before = snapshot(built.out)
    edit(built.root / "book/page.md", "Words", "{doc}`/book/nowhere`")
    with pytest.raises(BuildError, match=r"book/page\.md.*nowhere"):
        built.build()
    assert snapshot(built.out) == before


def test_outside_releases_put_their_verdict_first(toy):
    release = pd.read_csv(toy.data).sample(frac=1, replace=True, random_state=0)
    assert "Outside." in toy.build(synthetic=[release], only=["rated"]).read_text("utf-8")
    assert "left out by" in (toy.out / "html/notebooks/mean.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"settings": {"sampels": 5}}, "Did you mean 'samples'"),
        ({"settings": {"samples": "five"}}, "takes a value like 4"),
        ({"settings": {"seed": 5}}, "option of the build"),
        ({"only": ["maen"]}, "Did you mean 'mean'"),
        ({"only": ["rated"]}, "needs releases given with `--synthetic`"),
        ({"data": "poeple.csv"}, "no such file or folder"),
        ({"data": ""}, "empty"),
        ({"data": None}, "needs --data"),
    ],
)
def test_a_mistake_stops_the_build_with_its_cause(toy, changes, message):
    with pytest.raises(InputError, match=message):
        toy.build(**changes)
    assert not (toy.out / "html").exists()


@pytest.mark.parametrize("name", ["acs", "ons2011"])
def test_a_built_in_study_runs_on_its_census_and_finds_its_recording(tmp_path, name):
    run = Run(None, name, [], 1991, False, tmp_path, tmp_path)
    made = manifest(run, {})
    assert made["command"] == f"replication build --study {name} --seed 1991"
    assert made["data"]["kind"] == "open"
    assert replication.recordings()[name].matches(made)


def test_a_copy_of_a_built_in_study_gets_no_census(toy, monkeypatch):
    monkeypatch.chdir(toy.root)
    for copy in ("acs.toml", "acs"):
        (toy.root / copy).write_bytes((BUILT_IN / "acs.toml").read_bytes())
        with pytest.raises(InputError, match="needs --data"):
            toy.build(data=None, study=copy)


def test_data_that_is_given_replaces_the_census(toy):
    run = Run(toy.data, "acs", [], 1991, False, toy.out, toy.out)
    assert run.data == toy.data
    assert "--data people.csv --study acs" in command(run, {})


def test_a_folder_that_is_not_ours_is_refused(toy):
    (toy.out / "results").mkdir(parents=True)
    (toy.out / "results/thesis.csv").write_text("years of work")
    with pytest.raises(InputError, match="not made by a build"):
        toy.build()
    assert [path.name for path in toy.out.rglob("*")] == ["results", "thesis.csv"]


def test_a_second_build_into_one_folder_is_refused(built):
    with FileLock(built.out / ".work/lock"), pytest.raises(InputError, match="Another build"):
        built.build()


def test_a_bare_papermill_run_writes_outside_the_build(built_once, tmp_path):
    before = snapshot(built_once.out), sorted((built_once.out / "cache").rglob("*"))
    notebook = built_once.out / "notebooks/mean.ipynb"
    command = [sys.executable, "-m", "papermill", notebook, tmp_path / "again.ipynb"]
    subprocess.run([*command, "-p", "samples", "7"], check=True, capture_output=True, cwd=tmp_path)
    scratch = built_once.out.with_name("out-scratch")
    assert (
        pd.read_csv(scratch / "mean/results/means.csv").data.tolist() == ["user-supplied data"] * 7
    )
    assert (snapshot(built_once.out), sorted((built_once.out / "cache").rglob("*"))) == before
