"""The papers on their own open records, as the default book builds them."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from replication import mean_severity


@pytest.fixture(scope="module")
def read(book, manifest):
    if not manifest["open_data"]:
        pytest.skip("these papers are not built for another study")

    def read(table):
        rows = pd.read_csv(book / f"results/{table}.csv", low_memory=False)
        return rows[rows.paper.isin(list(manifest["open_data"]))]

    return read


def test_66_of_the_70_printed_figures_agree(read):
    figures = read("reproduced")
    assert (len(figures), figures.agrees.sum(), figures.paper.nunique()) == (70, 66, 9)
    assert set(figures.table[~figures.agrees]) == {"Table 7 (4)", "Table 7 (5)", "Table 4 A"}
    assert figures[["read_in", "source"]].notna().all(axis=None)


def test_the_controls_bracket_every_paper_with_a_strong_headline(read):
    strong = read("findings").query("role == 'headline' and abs(z) >= 4").paper.unique()
    single = read("ratings").query("imputation == 'single' and paper in @strong")
    papers = single.groupby(["method", "paper"]).severity.agg(mean_severity)
    assert len(strong) == 8
    assert list(papers["independent"]) == ["Severe"] * 8
    assert "Severe" not in set(papers["bootstrap"])


def test_every_row_and_figure_says_that_its_records_are_real(read, book):
    for table in "reproduced", "ratings", "releases", "findings":
        assert read(table).data.str.startswith("real records of ").all()
    for paper in read("ratings").paper.unique():
        figure = Image.open(book / f"results/figures/{paper}-exhibit-1.png")
        assert figure.text["Description"].startswith("Data: real records of ")


def test_each_page_is_short_and_never_speaks_of_simulation(read, book):
    for paper in read("ratings").paper.unique():
        page = (book / f"html/notebooks/open/{paper}.html").read_text("utf-8")
        article = BeautifulSoup(page, "html.parser").select_one("article")
        assert "simulat" not in article.text.lower(), paper
        for part in article.select("details, table, pre, .headerlink"):
            part.decompose()
        assert len(article.text.split()) <= 450, paper
