"""The pages on the methods, the data, reproducing the book and its speed."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import replication
from replication import Chapter, Thresholds, recordings
from replication.chapters.results import Results


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A file that is not in the SAR's layout, and its study."""
    folder = tmp_path_factory.mktemp("small")
    people = pd.DataFrame({"sex": ["f", "m"] * 30, "home": ["own", "rent", "other"] * 20})
    people.to_csv(folder / "people.csv", index=False)
    (folder / "study.toml").write_text(replication.starter(folder / "people.csv"), "utf-8")
    return {"data": str(folder / "people.csv"), "study": str(folder / "study.toml")}


@pytest.mark.parametrize(
    ("retentions", "thresholds", "rating"),
    [
        ([1, 0.7], (), "No effect"),
        ([1, 0.5], (), "Moderate"),
        ([1, 0.3], (), "Severe"),
        ([1, 0.5], (0.6, 0.8, 1.2), "Severe"),
    ],
)
def test_the_example_is_rated_by_its_worst_finding(rules, retentions, thresholds, rating):
    assert rules("methods").rating(retentions, Thresholds(*thresholds)) == rating


def test_the_methods_page_gives_the_papers_examples(run, tmp_path, small):
    methods = run("methods", tmp_path, **small)
    assert "3 of the 3 ratings" in methods.verdict
    assert "misplaces 20% of its people, and the large one 2%" in methods.words.replace("\\", "")
    means = methods.tables["figure3"].filter(like="ROE").iloc[-1]
    assert means.tolist() == pytest.approx([0.75, 0.622], abs=5e-4)
    truth, *_, raab = methods.tables["combining"].iloc[:, -1]
    assert raab == pytest.approx(truth, rel=0.05)


def test_only_a_count_that_equals_the_published_one_escapes_rounding(rules):
    counts = pd.DataFrame({"published": [33, 50], "found": [33, 44]})
    compared = rules("data").compare(counts, 1, lambda found: found.round(-1))
    assert compared.found.tolist() == [33, 40]
    assert compared.gap.tolist() == pytest.approx([0, -20])


def test_sources_and_ages_are_not_counted_as_figures(rules):
    entry = {"source": "A table", "by_age": {"ages": [0, 50], "1": [2, 3]}, "odds": {"2": 1.5}}
    assert rules("data").figures_in(entry) == 3


def test_the_data_page_gives_back_no_small_count_of_a_protected_file(run, tmp_path):
    people = replication.standin(1000)
    people.loc[3:, "TENURE"] = np.nan
    people["CARS"] = people.CARS.fillna(0).mask(people.index < 3)
    assert 0 < (people.ETHGROUP == 6).sum() < 10
    people.to_csv(tmp_path / "people.csv", index=False)
    page = run("data", tmp_path, data=str(tmp_path / "people.csv"))
    assert "does not call it the SAR" in page.verdict
    counts = page.tables["counts"].set_index("Subset")
    assert counts.loc["Pakistani people", ["This file", "Difference (%)"]].isna().all()
    assert (counts["This file"].dropna() % 10 == 0).all()
    blanks = page.tables["variables"].set_index("Variable")["Blank (%)"]
    assert blanks.index[blanks.isna()].tolist() == ["TENURE", "CARS"]


def test_the_data_page_sets_no_other_layout_beside_the_sar(run, tmp_path, small):
    page = run("data", tmp_path, **small)
    assert set(page.tables) == {"variables"}
    assert "60 records and 2 variables" in page.verdict
    assert "SAR" not in page.verdict


@pytest.mark.parametrize(("seed", "check"), [(1991, ["replication verify"]), (7, [])])
def test_the_steps_run_as_copied(run, tmp_path, small, monkeypatch, seed, check):
    command = "replication build --data 'my_file & co.csv'"
    made = recordings()["standin"].manifest | {"seed": seed, "command": command}
    stamps = {"methods": SimpleNamespace(path="notebooks/methods")}
    monkeypatch.setattr(Results, "manifest", lambda _: made)
    monkeypatch.setattr(Results, "chapters_read", lambda _: stamps)
    words = run("reproducibility", tmp_path, **small).words
    steps = words.split("````")[1].splitlines()
    assert steps == ["shell", command, *check]
    assert "| {doc}`methods </notebooks/methods>` | `tables/methods-combining.csv` |\n" in words
    assert "| data (not run) |" in words


def test_the_speed_page_quotes_the_recorded_timings(run, tmp_path, small):
    builds = pd.read_csv(Chapter.checkout / "benchmarks/results/builds.csv", index_col="task")
    minutes = builds.seconds["Default book, cold"] / 60
    assert f"from cold in {minutes:.1f} minutes" in run("speed", tmp_path, **small).verdict
