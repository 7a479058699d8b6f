"""The page that draws each variable, and the bins that keep it from showing too much."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from replication.chapters.bins import bins
from replication.study import Study

NUMBER = Study("Toy", ("x",), ("x",), missing={"x": (-9.0,)})
STUDY = """
variables = ["group", "ill", "age", "town"]
numeric = ["age"]
titles = { ill = "Long-term <b>illness" }
"""


@pytest.mark.parametrize("seed", range(30))
def test_every_named_bin_holds_ten_records_and_ranges_hold_what_they_say(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([5, 25, 60, 3000]))
    values = rng.lognormal(rng.uniform(-3, 9), rng.uniform(0.1, 3), size).round(seed % 3)
    for code in (0, -9, np.nan):
        values[rng.random(size) < rng.choice([0, 0.002, 0.2])] = code
    column = pd.Series(values, name="x")
    found = bins([column, column * 3], NUMBER, 15)
    counts = found.counts()
    assert (counts[0, :-1] >= 10).all()
    assert (counts.sum(axis=1) == size).all()
    for name, count in zip(found.names, counts[0], strict=False):
        if " to under " in name:
            low, high = (float(end.replace(",", "")) for end in name.split(" to under "))
            assert count == column.between(low, high, "left").sum()


def test_of_300_categories_the_commonest_are_named_and_new_ones_join_the_others():
    column = pd.Series(np.repeat(np.arange(300), np.arange(300)), name="x", dtype="category")
    found = bins([column, pd.Series([299, "new"], dtype="category")], Study("Toy", ("x",)), 3)
    assert found.names == ["297", "298", "299", "All others"]
    assert found.counts()[:, :4].tolist() == [[297, 298, 299, sum(range(297))], [0, 0, 1, 1]]


def test_days_are_shown_as_dates():
    study = replace(NUMBER, dates={"x": "%d/%m/%Y"})
    names = bins([pd.Series(np.arange(3652.0), name="x")], study, 15).names
    assert names[:2] == ["Before 1971-01-01", "1971-01-01 to before 1972-01-01"]


def test_the_page_gives_each_methods_shares_and_nothing_of_a_rare_group(tmp_path, run, toy):
    given = toy(tmp_path, 3000, STUDY)
    people = pd.read_csv(given["data"])
    people.assign(ill="no").to_csv(tmp_path / "well.csv", index=False)
    given["synthetic"] = {name: [str(tmp_path / f"{name}.csv")] for name in ("well", "copy")}
    page = run("variables", tmp_path, **given)
    shares = page.tables["shares"].set_index(["Variable", "Bin"])
    ill = 100 * (people.ill == "yes").mean()
    found = shares.loc["Long-term <b>illness", "yes"][["Original", "well", "copy"]]
    assert found.tolist() == pytest.approx([ill, 0, ill], abs=0.3)
    assert page.tables["misplaced"].well[0] == pytest.approx(ill / 100, abs=0.003)
    assert shares.loc["group"].index.tolist() == ["a", "b", "c"]
    assert "Zzyzx" not in page.words
    assert "<b>" not in page.verdict


def test_a_file_too_small_to_draw_says_so(tmp_path, run, toy):
    page = run("variables", tmp_path, **toy(tmp_path, 12, STUDY))
    assert "Too few records differ in group" in page.words
    assert "shares" not in page.tables
