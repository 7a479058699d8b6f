"""The paper chapters, run as scripts on a small stand-in."""

import re
from pathlib import Path

import pandas as pd
import pytest

from replication import InputError, Thresholds, published, rate_findings
from replication.chapters.store import SOURCES

PAPERS = sorted((SOURCES / "notebooks" / "papers").glob("*.py"))


@pytest.fixture(scope="module")
def execute(run, tmp_path_factory):
    """execute(path, m=2) runs a notebook with other parameters, and gives its results."""
    home, usual = (
        tmp_path_factory.mktemp("papers"),
        {"quick": True, "methods": ["bootstrap"], "m": 2},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("replication.chapters.run.QUICK_ROWS", 20_000)
        yield lambda path, **changes: run(path, home, **usual | changes).results


@pytest.fixture(scope="module")
def results(execute):
    each = [execute(path) for path in PAPERS]
    return {name: pd.concat([one[name] for one in each]) for name in ("ratings", "findings")}


def test_the_papers_cover_the_28_printed_exhibits(results):
    printed = pd.concat([published("taub-table3"), published("taub-table4")])
    for imputation in "single", "multiple":
        ratings = results["ratings"].query(f"imputation == '{imputation}'")
        ours = ratings[ratings.paper.str.match("|".join(printed.study.str.rstrip("0123456789")))]
        assert sorted(ours.exhibit) == sorted(printed.item)
        assert (ours.roe.count(), ours.cio_raab.count()) == (24, 21)


def test_the_saved_findings_give_the_saved_ratings(results):
    keys = ["paper", "exhibit", "method", "imputation"]
    both = results["ratings"].merge(
        rate_findings(results["findings"], Thresholds()), "left", on=keys
    )
    assert list(both.severity_x) == list(both.severity_y.fillna("Not rated"))
    assert both.severity_x.nunique() > 1


def test_the_guides_example_runs_and_is_rated(execute, tmp_path):
    guide = (SOURCES / "book" / "guide" / "adding-a-paper.md").read_text(encoding="utf-8")
    notebook = tmp_path / "illness_example.py"
    notebook.write_text(re.findall(r"```python\n(.*?)```", guide, re.S)[1], encoding="utf-8")
    ratings = execute(notebook, methods=["independent"])["ratings"]
    assert set(zip(ratings.paper, ratings.severity, strict=True)) == {("illness_example", "Severe")}


def test_the_example_in_the_guide_of_version_0_1_still_runs(execute):
    ratings = execute(Path(__file__).with_name("illness_example.py"), methods=["independent"])[
        "ratings"
    ]
    assert set(ratings.severity) == {"Severe"}


def test_published_scores_sit_beside_the_papers_own_method_only(execute):
    ratings = execute("papers/champion_1996", methods=["cart-2020", "pram"])["ratings"]
    assert list(ratings.imputation) == ["single", "multiple", "single"]
    assert list(ratings.published_roe.fillna(0)) == [0.782, 0.835, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"methods": ["bootstrp"]}, "bootstrap"), ({"thresholds": [0.5]}, "three numbers")],
)
def test_a_bad_parameter_names_its_cure(execute, changes, message):
    with pytest.raises(InputError, match=message):
        execute(PAPERS[0], **changes)
