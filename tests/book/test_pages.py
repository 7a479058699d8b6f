"""What must be true of any book, whatever its data."""

import re

import nbformat
import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from PIL import Image

from replication.chapters.store import SOURCES


@pytest.fixture(scope="module")
def articles(pages):
    soups = {page.stem: BeautifulSoup(page.read_text("utf-8"), "html.parser") for page in pages}
    return {name: soup.select_one("article") for name, soup in soups.items()}


def test_every_page_says_which_data_made_it(articles, manifest):
    data = manifest["data"]
    expected = "not facts about Britain" if data["kind"] == "simulated" else data["name"]
    for name, article in articles.items():
        banner = article.select_one(".data-banner").text.replace("’", "'")
        own = manifest["open_data"].get(name)
        assert (f"real records of {own}" if own else expected) in banner, name
        assert ("Quick build" in banner) == manifest["quick"], name


def test_every_chapter_opens_with_its_answer(articles, manifest):
    assert articles["index"].select_one(".verdict")
    for name in manifest["parameters"].keys() - {"index", "verdict"}:
        first = articles[name].select_one(".data-banner").find_next_sibling()
        assert "verdict" in first.get("class", []), name


def test_no_page_shows_a_missing_value_or_markup_as_words(articles):
    faults = []
    for name, article in articles.items():
        prose = " ".join(
            words
            for words in article.find_all(string=True)
            if not words.find_parent(["pre", "code", "script", "svg"])
            and not words.find_parent(class_="math")
        )
        faults += [
            (name, m) for m in re.findall(r"\bnan\b|\binf\b|<NA>|\*\*|:::|\{doc\}|\\", prose)
        ]
    assert faults == []


def test_no_notebook_prints_warnings_or_raw_output(book):
    raw = [
        (path.stem, cell.id)
        for path in (book / "notebooks").rglob("*.ipynb")
        for cell in nbformat.read(path, as_version=4).cells
        for output in cell.get("outputs", [])
        if not output.get("metadata", {}).get("myst")
        and "text/markdown" not in output.get("data", {})
    ]
    assert raw == []


def test_downloads_still_name_their_data(book, manifest):
    for path in (book / "results").rglob("*.csv"):
        assert pd.read_csv(path).data.notna().all(), path.name
    mark = "SIMULATED" if manifest["data"]["kind"] == "simulated" else manifest["data"]["name"]
    assert mark in Image.open(book / "results/figures/a-ru-map.png").text["Description"]


def test_the_experiments_cover_their_design(book, manifest):
    scored = 0
    for name in ("a", "b", "b2"):
        rows = pd.read_csv(book / f"results/experiment_{name}.csv")
        design = manifest["parameters"][name]
        populations = 2 if name == "a" else 1 + len(design["sources"])
        assert len(rows) == populations * len(design["fractions"])
        scored += rows.samples[(rows.population != "original") | (name == "a")].sum()
    assert manifest["quick"] or scored == 26_400


def test_the_ratings_cover_all_28_exhibits(book, manifest):
    if "summary" not in manifest["parameters"]:
        pytest.skip("the nine papers need data in the SAR's layout")
    ratings = pd.read_csv(book / "results/ratings.csv")
    others = ["own_analyses", *manifest["open_data"]]
    papers = ratings[~ratings.paper.isin(others) & (ratings.method == "cart-2020")]
    counts = papers.groupby("imputation")[["severity", "roe", "cio_raab"]].count()
    assert counts.T.to_dict("list") == {"multiple": [28, 24, 21], "single": [28, 24, 21]}


def test_codecheck_lists_files_that_the_default_build_writes(book, manifest):
    if manifest["data"]["kind"] != "simulated":
        pytest.skip("codecheck.yml describes the default build")
    listed = yaml.safe_load((SOURCES / "codecheck.yml").read_text("utf-8"))["manifest"]
    files = [entry["file"].removeprefix("_build/") for entry in listed]
    assert [file for file in files if not (book / file).exists()] == []
    assert {f"results/{table}" for table in manifest["tables"]} <= set(files)


def test_every_exhibit_of_both_papers_maps_to_a_file(book, manifest):
    if "summary" not in manifest["parameters"]:
        pytest.skip("the nine papers need data in the SAR's layout")
    exhibits = pd.read_csv(SOURCES / "book/exhibits.csv")
    assert [file for file in exhibits.file if not (book / "results" / file).exists()] == []
    for paper, (tables, figures) in {"taub2020": (9, 3), "elliot2023": (2, 6)}.items():
        numbered = {f"Table {n + 1}" for n in range(tables)}
        numbered |= {f"Figure {n + 1}" for n in range(figures)}
        assert numbered <= set(exhibits["item"][exhibits.paper == paper])
