"""The data and audit chapters, run as plain scripts."""

import re
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

import replication
from replication.reading.published import published
from replication.reading.writing import write
from replication.workers import use_workers

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def run(name, folder, people):
    """Run a chapter on these people as a user's own file, and give the folder that it wrote."""
    write(people, folder / "people.csv")
    code = (NOTEBOOKS / f"{name}.py").read_text(encoding="utf-8")
    for parameter, path in {"data": folder / "people.csv", "build": folder / "build"}.items():
        code = re.sub(rf"(?m)^{parameter} = .*$", f"{parameter} = {path.as_posix()!r}", code)
    names = {}
    # A chapter sets the plot style and the workers for its whole process.
    with mpl.rc_context(), use_workers(1):
        exec(code, names)
    return names["chapter"].folder


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = run("audit", tmp_path_factory.mktemp("audit"), replication.standin(500))
    return pd.read_csv(folder / "results" / "audit.csv", dtype=str).set_index("item")


def test_the_audit_flags_eades_pooled_scores_and_no_other_in_table_2(audit):
    flagged = audit.filter(like="Table 2, ", axis=0).query("outcome == 'differs'")
    assert [item.split(": ")[1][:4] for item in flagged.index] == ["Eade"] * 3
    np.testing.assert_allclose(flagged.recomputed.astype(float), [0.7905, 0.319, 0.3295])


def test_the_audits_f_for_reiters_rule_matches_sums_of_squares(audit):
    rows = published("taub-table3").dropna()
    fitted = rows.groupby("severity_mi").cio_reiter_mi.transform("mean")
    between = ((fitted - rows.cio_reiter_mi.mean()) ** 2).sum() / 2
    within = ((rows.cio_reiter_mi - fitted) ** 2).sum() / (len(rows) - 3)
    found = audit.loc["Table 6: F, multiple CIO (Reiter)"]
    assert float(found.recomputed) == pytest.approx(between / within, abs=1e-4)
    assert (found.printed, found.outcome) == ("2.890", "differs")


def test_the_audit_does_not_blame_a_paper_for_rounding(audit):
    assert audit.outcome["Examples and counts: Figure 3, ROE of 500 units"] == "within rounding"
    assert audit.outcome["Table 6: p from the printed F, multiple ROE"] == "within rounding"
    assert "differs" not in set(audit.outcome[audit.paper.str.startswith("Elliot")])


def test_the_data_chapter_gives_back_no_small_count_of_a_protected_file(tmp_path):
    people = replication.standin(1000)
    people.loc[3:, "TENURE"] = np.nan
    people["CARS"] = people.CARS.fillna(0).mask(people.index < 3)
    pakistani = people.index[people.ETHGROUP == 6]
    assert 0 < len(pakistani) < 10
    folder = run("data", tmp_path, people)
    counts = pd.read_csv(folder / "tables" / "data-counts.csv").set_index("Subset")
    assert counts.loc["Pakistani people", ["This file", "Difference (%)"]].isna().all()
    assert (counts["This file"].dropna() % 10 == 0).all()
    blanks = pd.read_csv(folder / "tables" / "data-variables.csv").set_index("Variable")
    assert blanks["Blank (%)"].isna()[lambda hidden: hidden].index.tolist() == ["TENURE", "CARS"]
