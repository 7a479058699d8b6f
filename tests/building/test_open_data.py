"""The guide's paper on other data, added to a book with one notebook and one line."""

import json
import re

import pandas as pd
import pytest

import replication
from replication.chapters.store import SOURCES
from replication.errors import InputError

READER = """\
# ---
# jupyter:
#   replication: {open_data: every paper, reads: [open/*]}
# ---

# %% [markdown]
# # All papers

# %%
from replication import Chapter

chapter = Chapter.open("reader", globals())
chapter.results.save("seen", chapter.results.read("ratings")[["paper", "method"]])
"""


@pytest.fixture
def added(toy):
    guide = (SOURCES / "book/guide/adding-a-paper.md").read_text("utf-8")
    notebook, line = re.findall(r"```(?:python|yaml)\n(.*?)```", guide, re.S)[:2]
    (toy.root / "notebooks/open").mkdir()
    (toy.root / "notebooks/open/wages_example.py").write_text(notebook, "utf-8")
    (toy.root / "notebooks/reader.py").write_text(READER, "utf-8")
    with (toy.root / "_toc.yml").open("a", encoding="utf-8") as contents:
        contents.write(f"{line}      - file: notebooks/reader\n")
    return toy


def test_it_is_real_in_a_simulated_book_and_owes_nothing_to_the_builds_releases(added, capsys):
    options = {"quick": True, "only": ["reader"], "out": added.out, "root": added.root}
    replication.build(synthetic=[replication.standin(rows=5000, seed=2)], **options)
    seen = pd.read_csv(added.out / "results/seen.csv")
    assert set(seen.paper) == {"wages_example"}
    assert seen.method.nunique() == 5
    assert "outside" not in set(seen.method)
    made = json.loads((added.out / "results/manifest.json").read_text("utf-8"))
    assert made["data"]["kind"] == "simulated"
    page = (added.out / "html/notebooks/open/wages_example.html").read_text("utf-8")
    assert f"real records of {made['open_data']['wages_example']}" in page
    assert "simulat" not in page.lower()

    capsys.readouterr()
    replication.build(**options)
    assert "wages_example:" not in capsys.readouterr().err


def test_it_is_no_part_of_another_studys_book(added):
    with pytest.raises(InputError, match="needs the default study"):
        added.build(only=["wages_example"])
