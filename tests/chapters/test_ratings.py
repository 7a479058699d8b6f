"""The paper chapters, run as scripts on a small stand-in."""

import re

import matplotlib as mpl
import pandas as pd
import pytest

from replication import InputError
from replication.chapters import run
from replication.chapters.store import SOURCES, read_result
from replication.narration import page
from replication.rating.severity import rerate
from replication.reading.published import published

PAPERS = sorted((SOURCES / "notebooks" / "papers").glob("*.py"))


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    """execute(source, m=2) runs a notebook with other parameters, and gives its folder."""
    home = tmp_path_factory.mktemp("papers")

    def execute(source, **changes):
        changes = {
            "quick": True,
            "build": str(home / "b"),
            "methods": ["bootstrap"],
            "m": 2,
        } | changes
        settings = "".join(f"{name} = {value!r}\n" for name, value in changes.items())
        scope = {}
        exec(re.sub(r"(?m)^(?=chapter = )", lambda _: settings, source), scope)
        return scope["chapter"].folder

    with pytest.MonkeyPatch.context() as patch, mpl.rc_context({"backend": "agg"}):
        patch.setattr(run, "QUICK_ROWS", 20_000)
        patch.setattr(page, "show_figure", lambda figure, *_: mpl.pyplot.close(figure))
        yield execute


@pytest.fixture(scope="module")
def results(execute):
    folders = [execute(path.read_text(encoding="utf-8")) for path in PAPERS]
    return {
        name: pd.concat([read_result(folder / "results" / f"{name}.csv") for folder in folders])
        for name in ("ratings", "findings")
    }


def test_the_papers_cover_the_28_printed_exhibits(results):
    printed = pd.concat([published("taub-table3"), published("taub-table4")])
    for imputation in "single", "multiple":
        ratings = results["ratings"].query(f"imputation == '{imputation}'")
        ours = ratings[ratings.paper.str.match("|".join(printed.study.str.rstrip("0123456789")))]
        assert sorted(ours.exhibit) == sorted(printed.item)
        assert (ours.roe.count(), ours.cio_raab.count()) == (24, 21)


def test_the_saved_findings_give_the_saved_ratings(results):
    keys = ["paper", "exhibit", "method", "imputation"]
    both = results["ratings"].merge(rerate(results["findings"]), "left", on=keys)
    assert list(both.severity_x) == list(both.severity_y.fillna("Not rated"))
    assert both.severity_x.nunique() > 1


def test_the_guides_example_runs_and_is_rated(execute):
    guide = (SOURCES / "book" / "guide" / "adding-a-paper.md").read_text(encoding="utf-8")
    folder = execute(re.search(r"```python\n(.*?)```", guide, re.S)[1], methods=["independent"])
    ratings = read_result(folder / "results" / "ratings.csv")
    assert set(zip(ratings.paper, ratings.severity, strict=True)) == {("illness_example", "Severe")}


def test_published_scores_sit_beside_the_papers_own_method_only(execute):
    source = (SOURCES / "notebooks" / "papers" / "champion_1996.py").read_text(encoding="utf-8")
    folder = execute(source, methods=["cart-2020", "pram"])
    ratings = read_result(folder / "results" / "ratings.csv")
    assert list(ratings.imputation) == ["single", "multiple", "single"]
    assert list(ratings.published_roe.fillna(0)) == [0.782, 0.835, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"methods": ["bootstrp"]}, "bootstrap"), ({"thresholds": [0.5]}, "three numbers")],
)
def test_a_bad_parameter_names_its_cure(execute, changes, message):
    with pytest.raises(InputError, match=message):
        execute(PAPERS[0].read_text(encoding="utf-8"), **changes)
