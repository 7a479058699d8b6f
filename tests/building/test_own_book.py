"""Which chapters a user's own study gets, and how their methods are named."""

import shlex

import pytest

import replication
from replication.building.plan import plan, sources
from replication.chapters import defaults
from replication.chapters.run import Run
from replication.chapters.store import SOURCES, command, manifest
from replication.cli import main
from replication.errors import InputError

THEIRS = {"verdict", "data", "variables", "own_analyses", "methods"}


@pytest.fixture(scope="module")
def notebooks():
    return sources(SOURCES)


@pytest.fixture
def planned(toy, notebooks):
    table = '[[tables]]\nrows = ["age"]\ncolumn = "sex"\n'
    toy.study.write_text(toy.study.read_text() + table)
    run = Run(toy.data, toy.study, [], 1, False, toy.out, toy.out)
    return lambda *only, **settings: plan(SOURCES, notebooks, run, only, settings)


def test_an_own_study_gets_its_own_chapters_and_others_on_request(planned):
    assert planned().keys() == planned(samples=5).keys() == THEIRS
    assert planned("data").keys() == {"data"}
    more = planned("a", "b")
    assert more.keys() == THEIRS | {"a", "b"}
    assert more["verdict"].key == planned()["verdict"].key


def test_a_requested_chapter_finds_every_method_in_the_results_that_it_reads(planned):
    assert "pram" not in planned()["own_analyses"].parameters["methods"]
    assert planned("comparators")["own_analyses"].parameters["methods"] == defaults.methods


@pytest.mark.parametrize("name", ["acs", "ons2011"])
def test_a_built_in_study_keeps_the_chapters_and_parameters_of_its_recording(
    tmp_path, notebooks, name
):
    tasks = plan(SOURCES, notebooks, Run(None, name, [], 1991, False, tmp_path, tmp_path), (), {})
    recorded = replication.recordings()[name].manifest["parameters"]
    assert {"index", "a", "b", "audit", "speed", "why_lost"} <= tasks.keys()
    assert not {"verdict", "variables"} & tasks.keys()
    for parameter in ("m", "methods"):
        assert tasks["own_analyses"].parameters[parameter] == recorded["own_analyses"][parameter]


@pytest.mark.parametrize(
    ("words", "methods"),
    [
        ("a.csv --synthetic b.csv", {"outside": ["a.csv", "b.csv"]}),
        ("e=1.csv a.csv", {"outside": ["e=1.csv", "a.csv"]}),
        ("x=a.csv b.csv --synthetic 'y z=e=1.csv'", {"x": ["a.csv", "b.csv"], "y z": ["e=1.csv"]}),
        ("x=a.csv --synthetic b.csv", {"x": ["a.csv"], "outside": ["b.csv"]}),
        ("x=?*.csv", None),
    ],
)
def test_methods_are_read_from_the_command_which_is_printed_back(toy, monkeypatch, words, methods):
    monkeypatch.chdir(toy.out.parent)
    for name in ("a.csv", "b.csv", "e=1.csv"):
        (toy.out.parent / name).write_text(name)
    methods = methods or {"x": ["a.csv", "b.csv", "e=1.csv", "people.csv"]}
    calls = []
    monkeypatch.setattr(replication, "build", lambda synthetic, **_: calls.append(synthetic))
    assert main(["build", "--synthetic", *shlex.split(words)]) == 0
    run = Run(toy.data, toy.study, calls[0], 1, False, toy.out, toy.out)
    assert main(shlex.split(command(run, {}))[1:]) == 0
    assert [{n: [*map(str, files)] for n, files in c.items()} for c in calls] == [methods] * 2
    assert ("synthetic_names" in manifest(run, {})) == ([*methods] != ["outside"])


@pytest.mark.parametrize("name", ["cart", "Bootstrap", "original", "", "a=b", "-x", 3])
def test_a_name_that_the_book_or_a_command_could_mistake_is_refused(toy, name):
    with pytest.raises(InputError, match="name"):
        toy.build(synthetic={name: [toy.data]})
