"""A three-chapter book on a toy file, built by the real runner."""

import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from replication import build
from replication.chapters.store import SOURCES

NOTEBOOK = """\
# ---
# jupyter:
#   replication: {header}
# ---

# %% [markdown]
# # The {name} chapter

# %%
import pandas as pd
from replication import Chapter, say

# %% tags=["parameters"]
{parameters}

# %%
chapter = Chapter.open("{name}", globals())

# %% tags=["narrative"]
{body}
"""

MEAN = """\
ages = [release.age.mean() for release in chapter.releases("bootstrap", samples)]
chapter.results.save("means", pd.DataFrame({"age": ages}))
labels = ["<b>x</b>", "a|b", "$5 to $10", "{ref}`nowhere`", "=1+1"]
chapter.page.table(pd.DataFrame({"label": labels}), "labels", "Labels")
say("In prose:{% for label in labels %} {{ label }}{% endfor %}", labels=labels)
chapter.verdict(f"There are {len(ages)} means.")
"""

FRONT = """\
means = chapter.results.read("means")
chapter.results.save("total", pd.DataFrame({"means": [len(means)]}))
say("See {doc}`/notebooks/mean` and {doc}`/notebooks/rated`.")
"""

CONTENTS = """\
format: jb-book
root: notebooks/index
parts:
  - caption: Chapters
    chapters:
      - file: notebooks/rated
      - file: notebooks/mean
      - file: book/page
"""


def write_toy(folder):
    root = folder / "sources"
    (root / "notebooks").mkdir(parents=True)
    shutil.copytree(SOURCES / "book" / "_static", root / "book" / "_static")
    shutil.copy(SOURCES / "book" / "references.bib", root / "book")
    shutil.copy(SOURCES / "_config.yml", root)
    (root / "_toc.yml").write_text(CONTENTS)
    (root / "book" / "page.md").write_text("# A prose page\n\nWords.\n")
    for name, header, parameters, body in [
        ("index", "{reads: [mean]}", "", FRONT),
        ("mean", "{quick: {samples: 2}}", "samples = 4", MEAN),
        ("rated", "{needs: [outside], opens: true}", "", "chapter.verdict('Outside.')"),
    ]:
        source = NOTEBOOK.format(name=name, header=header, parameters=parameters, body=body)
        (root / "notebooks" / f"{name}.py").write_text(source)

    random = np.random.default_rng(1)
    people = {"age": random.integers(20, 30, 200), "sex": random.choice(["f", "m"], 200)}
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)
    (folder / "study.toml").write_text(
        'title = "Toy"\nvariables = ["age", "sex"]\nnumeric = ["age"]\n'
    )
    options = {"data": folder / "people.csv", "study": folder / "study.toml", "root": root}
    options["out"] = folder / "out"
    return SimpleNamespace(
        **options, options=options, build=lambda **changes: build(**options | changes)
    )


@pytest.fixture
def toy(tmp_path):
    return write_toy(tmp_path)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    toy = write_toy(tmp_path_factory.mktemp("toy"))
    toy.build()
    return toy


@pytest.fixture
def built(built_once, toy):
    """A finished build that a test may spoil."""
    shutil.copytree(built_once.out, toy.out)
    return toy
