import matplotlib as mpl
import pandas as pd
import pytest

from replication import SEVERITY, Chapter, InputError
from replication.chapters import page, run
from replication.workers import use_workers


@pytest.fixture
def chapter(tmp_path):
    people = pd.DataFrame({"age": range(20, 40), "sex": ["f", "m"] * 10}).loc[[*range(20)] * 3]
    people.to_csv(tmp_path / "people.csv", index=False)
    (tmp_path / "study.toml").write_text('variables = ["age", "sex"]\nnumeric = ["age"]\n')
    given = {"data": "people.csv", "study": "study.toml", "build": "build"}
    with mpl.rc_context(), use_workers(1):
        yield Chapter.open("toy", {name: str(tmp_path / file) for name, file in given.items()})


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(page, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


def test_a_saved_table_keeps_its_types_and_its_export_is_safe_to_open(chapter):
    table = pd.DataFrame({"exhibit": ["4.10", "=1+1"], "severity": "Severe", "share": 1 / 3})
    table = table.astype({"severity": SEVERITY})
    chapter.results.save("ratings", table)
    saved = chapter.results.folder / "results" / "ratings"
    pd.testing.assert_frame_equal(pd.read_parquet(saved.with_suffix(".parquet"))[[*table]], table)
    lines = saved.with_suffix(".csv").read_text(encoding="utf-8").splitlines()
    assert [line.split(",")[-3:] for line in lines[1:]] == [
        ["4.10", "Severe", "0.333"],
        ["'=1+1", "Severe", "0.333"],
    ]


def test_protected_records_cannot_be_shown_as_a_table(chapter, shown):
    with pytest.raises(InputError, match="looks like records"):
        chapter.page.table(chapter.people.head(), "first", "The first people")
    chapter.page.table(chapter.people.groupby("sex").mean(), "means", "Mean ages")
    assert len(shown) == 1


def test_protected_counts_are_rounded_and_the_small_ones_hidden(chapter):
    assert chapter.safe(pd.Series([0, 1, 9, 10, 57])).fillna(-1).tolist() == [0, -1, -1, 10, 60]


def test_only_ratings_are_coloured_as_ratings(chapter, shown):
    labels = pd.DataFrame({"Health": ["Severe", "Severely limited"]})
    chapter.page.table(labels, "labels", "Labels")
    chapter.page.table(labels[:1].astype(SEVERITY), "ratings", "Ratings")
    assert [bundle["text/html"].count('class="rating"') for bundle in shown] == [0, 1]


def test_a_linked_label_stays_text(chapter, shown):
    table = pd.DataFrame({"Paper": ["<b>A & B's</b>", "Other"]})
    chapter.page.table(table, "papers", "Papers", links={"<b>A & B's</b>": "a.html"})
    assert shown[0]["text/html"].count("<a ") == 1
    assert """<a href="a.html">&lt;b&gt;A &amp; B's&lt;/b&gt;</a>""" in shown[0]["text/html"]


def test_a_chapter_of_a_build_does_not_hash_the_data_again(chapter, monkeypatch):
    first = chapter.run
    monkeypatch.delattr(run, "file_hash")
    options = first.data, first.study, [], first.seed, first.quick, first.build, first.home
    assert run.Run(*options, first.hashes).key == first.key
