"""The chapters that gather ratings, run as plain scripts on data whose answers are known."""

import re
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from replication.narration import page, prose

import replication
from replication.chapters import Chapter
from replication.chapters.store import read_result
from replication.reading.published import published
from replication.reading.writing import write
from replication.workers import use_workers

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
RARE = "Zzyzx"
VARIABLES = 'format = 1\ntitle = "Toy"\nvariables = ["group", "ill", "age", "town"]\n'
RISK = 'keys = ["town", "age", "group"]\ntargets = ["ill"]\n'
TABLE = '[[tables]]\nname = "Illness <b>by</b> group"\nrows = ["group"]\ncolumn = "ill"\n'
STATED = (
    f'[[tables.findings]]\nsentence = "{RARE} people are ill more often."\n'
    f'columns = ["yes"]\nhigher = ["{RARE}"]\n'
    '[[tables.findings]]\nsentence = "Bs are ill more often."\ncolumns = ["yes"]\n'
    'higher = ["b"]\nlower = ["a"]\n'
)


def run(name, folder, reads=None, **parameters):
    """A chapter's words, verdict, saved results and tables, given the results that it reads."""
    code = (NOTEBOOKS / f"{name}.py").read_text(encoding="utf-8")
    for key, value in (parameters | {"build": str(folder / "build")}).items():
        line = f"{key} = {value!r}"
        code = re.sub(rf"(?ms)^{key} = (\[\n.*?^\]|.*?$)", lambda _, new=line: new, code, count=1)
    shown, names = [], {}
    with pytest.MonkeyPatch.context() as patch, mpl.rc_context(), use_workers(1):
        for module in page, prose:
            patch.setattr(module, "display", lambda bundle, **_: shown.extend(bundle.values()))
        patch.setattr(page, "show_figure", lambda figure, *_: plt.close(figure))
        patch.setattr(Chapter, "read", lambda _, table: (reads or {}).get(table, pd.DataFrame()))
        exec(code, names)
    made = {
        kind: {
            path.stem.removeprefix(f"{Path(name).name}-"): read_result(path)
            for path in (names["chapter"].folder / kind).glob("*.csv")
        }
        for kind in ("results", "tables")
    }
    words = "\n".join(shown)
    assert not re.search(r"\bnan\b|[ >]None\b|<NA>", words)
    verdict = next(block for block in shown if block.startswith("**The answer"))
    return SimpleNamespace(words=words, verdict=verdict, **made)


def toy(folder, rows, study):
    """Rates of 5% and 30%, a rare group that is often ill, and a shuffle and a copy to judge."""
    rng = np.random.default_rng(0)
    group = np.r_[[RARE] * 9, rng.choice(["a", "b", "c"], rows - 9)]
    rate = pd.Series(group).map({"a": 0.05, "b": 0.3, "c": 0.15, RARE: 0})
    rate[:4] = 1
    people = pd.DataFrame(
        {
            "group": group,
            "ill": np.where(rng.random(rows) < rate, "yes", "no"),
            "age": rng.integers(60, size=rows),
            "town": rng.integers(30, size=rows),
        }
    )
    files = {"people": people, "shuffle": people.apply(rng.permutation), "copy": people[1:]}
    for name, frame in files.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    (folder / "study.toml").write_text(study, encoding="utf-8")
    return {"data": str(folder / "people.csv"), "study": str(folder / "study.toml"), "m": 2}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    given = toy(folder, 3000, VARIABLES + RISK + TABLE + STATED)
    given["synthetic"] = [str(folder / "shuffle.csv"), str(folder / "copy.csv")]
    analyses = run("own_analyses", folder, methods=["cart-rates", "bootstrap", "pram"], **given)
    later = [
        run(name, folder, analyses.results, **given) for name in ("verdict", "beyond/comparators")
    ]
    return SimpleNamespace(
        analyses=analyses, verdict=later[0], comparators=later[1], folder=folder, given=given
    )


def test_cart_flattens_the_toys_rates_and_cart_rates_loses_fewer_findings(own):
    outcomes = own.analyses.results["conclusions"].outcome.tolist()
    assert outcomes == ["holds", "holds", "fails", "undecided"]


def test_the_verdict_opens_by_calling_out_the_copy_and_not_the_shuffle(own):
    opening = own.verdict.verdict.partition("**Findings.**")[0]
    assert "Called out" in opening
    assert ("copy\\.csv" in opening, "shuffle" in opening) == (True, False)
    assert own.verdict.results["verdict"].called_out[:2].tolist() == [False, True]


def test_the_verdict_leaves_out_a_method_that_was_rated_on_fewer_findings(own):
    assert "`cart` keeps" in own.verdict.verdict
    findings = own.analyses.results["findings"].query("method != 'cart' or finding == 1")
    results = own.analyses.results | {"findings": findings}
    assert "`cart` keeps" not in run("verdict", own.folder, results, **own.given).verdict


def test_the_verdict_counts_a_hidden_loss_that_no_chapter_names(own):
    assert "Of 2 findings" in own.verdict.verdict
    assert "1 would reveal small cells" in own.verdict.verdict
    assert "Bs are ill more often" in own.verdict.words
    for chapter in (own.analyses, own.verdict, own.comparators):
        saved = [frame.to_csv() for frame in (chapter.results | chapter.tables).values()]
        assert RARE not in chapter.words + "".join(saved)


def test_pram_copies_the_records_whose_keys_it_leaves_alone(own):
    scores = own.comparators.results["comparators"].set_index("method")
    assert scores.copied_uniques["pram"] == pytest.approx(0.78, abs=0.06)
    assert scores.copied_uniques["bootstrap"] == pytest.approx(1 - np.exp(-1), abs=0.04)
    assert own.comparators.results["conclusions"].outcome[:2].tolist() == ["holds", "holds"]


def test_fifty_rows_and_no_keys_are_not_rated_and_never_called_safe(tmp_path):
    given = toy(tmp_path, 50, VARIABLES + TABLE) | {"synthetic": [str(tmp_path / "shuffle.csv")]}
    analyses = run("own_analyses", tmp_path, **given)
    assert "Not rated" in analyses.verdict
    assert "the study names no keys" in analyses.words
    comparators = run("beyond/comparators", tmp_path, analyses.results, **given)
    for chapter in analyses, comparators:
        assert set(chapter.results["conclusions"].outcome) == {"undecided"}
    assert "TCAP is undefined" in run("verdict", tmp_path, analyses.results, **given).verdict


def test_a_copy_with_jittered_incomes_keeps_its_utility_in_bands(tmp_path):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"sex": rng.integers(2, size=400), "pay": rng.normal(0, 1e4, 400)})
    people.to_csv(tmp_path / "people.csv", index=False)
    people.assign(pay=people.pay + 0.01).to_csv(tmp_path / "jitter.csv", index=False)
    (tmp_path / "study.toml").write_text('variables = ["sex", "pay"]\nnumeric = ["pay"]')
    given = {"data": str(tmp_path / "people.csv"), "study": str(tmp_path / "study.toml")}
    verdict = run("verdict", tmp_path, synthetic=[str(tmp_path / "jitter.csv")], m=1, **given)
    mine = verdict.results["verdict"].iloc[0]
    assert (mine.utility < 0.7, mine.banded_utility) == (True, 1)
    assert "in bands, your utility is 1.00" in verdict.verdict


def test_a_study_with_no_analyses_gets_a_verdict_that_keeps_a_rare_targets_count(tmp_path):
    given = toy(tmp_path, 200, VARIABLES + 'keys = ["age"]\ntargets = ["group", "town"]\n')
    verdict = run("verdict", tmp_path, synthetic=[str(tmp_path / "shuffle.csv")], **given)
    assert "no tables or models" in verdict.verdict
    assert verdict.tables["targets"].filter(like="TCAP").iloc[-1].isna().all()
    assert verdict.tables["targets"].filter(like="TCAP").iloc[0].notna().all()


@pytest.fixture(scope="module")
def printed_as_ours(tmp_path_factory):
    """The printed Tables 3 and 4 as if our chapters had made them, and a paper of our own."""
    folder = tmp_path_factory.mktemp("summary")
    write(replication.standin(200), folder / "people.csv")
    tables = [
        published("taub-table3").assign(kind="counts"),
        published("taub-table4").assign(kind="logit"),
    ]
    tenth = pd.DataFrame([{"study": "tenth", "item": "Table 1", "kind": "counts"}])
    tenth[["severity_si", "severity_mi"]] = "Moderate"
    stubs = ["severity", "roe", "cio_raab", "cio_reiter"]
    rows = pd.wide_to_long(pd.concat([*tables, tenth]), stubs, ["study", "item"], "i", "_", "[sm]i")
    rows = rows.reset_index().rename(columns={"study": "paper", "item": "exhibit"})
    ratings = rows.assign(
        paper_title=rows.paper,
        method="cart-2020",
        imputation=rows.i.map({"si": "single", "mi": "multiple"}),
        published_severity=rows.severity.mask(rows.paper == "tenth"),
        releases=1,
        lost_headline=(rows.severity == "Severe").astype(int),
        counted=1,
        size=1000,
        smallest_group=np.nan,
    )
    singles = ratings[ratings.imputation == "single"].assign(release=1)
    findings = singles.assign(
        finding=1,
        role="headline",
        hidden=False,
        z=5,
        retention=singles.severity.map({"No effect": 1, "Moderate": 0.45, "Severe": 0.1}),
        fate=singles.severity.map(
            {"No effect": "holds", "Moderate": "changes in emphasis", "Severe": "lost"}
        ),
    )
    return folder, {"ratings": ratings, "releases": singles, "findings": findings}


@pytest.fixture(scope="module")
def summary(printed_as_ours):
    folder, reads = printed_as_ours
    return run("summary", folder, reads, data=str(folder / "people.csv"))


def test_the_summary_of_the_printed_exhibits_gives_the_printed_statistics(summary):
    pooled_roe = summary.tables["table6"].iloc[2]
    assert pooled_roe["Here: df"] == pooled_roe["Published: df"]
    assert pooled_roe[["Here: F", "Here: p"]].tolist() == [1.75, 0.197]  # protected: three digits
    assert "1.754" in summary.words
    table7 = summary.tables["table7"][:2]
    assert table7.Here.tolist() == pytest.approx(table7.Published.tolist(), abs=5e-4)
    assert "pooling improves 3 and worsens 1" in summary.verdict


def test_a_tenth_paper_joins_the_summary_with_no_published_rating(summary):
    papers = summary.results["papers"].set_index("paper")
    nine = papers.drop("tenth")
    assert (len(nine), nine.severity.tolist()) == (18, nine.published_severity.tolist())
    assert papers.published_severity["tenth"].isna().all()
    assert summary.tables["table2"].query("Paper == 'tenth'").Source.tolist() == ["Here"]
    assert "3 of the 10 papers are rated Severe" in summary.verdict


def test_the_tally_moves_with_the_thresholds(summary):
    tally = summary.results["thresholds"]
    assert tally.Severe.tolist() == [3, 0, 3, 3, 8, 8]


def test_the_summary_needs_neither_cart_2020_nor_pooled_releases(printed_as_ours):
    folder, reads = printed_as_ours
    reads = {
        name: rows[rows.imputation == "single"].assign(method="pram", published_severity=np.nan)
        for name, rows in reads.items()
    }
    summary = run("summary", folder, reads, data=str(folder / "people.csv"))
    assert "no pooled rating" in summary.verdict
    assert set(summary.tables["table2"].Source) == {"Here"}


def test_the_methods_chapter_gives_the_papers_examples(tmp_path):
    given = toy(tmp_path, 50, VARIABLES)
    methods = run("methods", tmp_path, data=given["data"], study=given["study"])
    assert "3 of the 3 ratings" in methods.verdict
    means = methods.tables["figure3"].filter(like="ROE").iloc[-1]
    assert means.tolist() == pytest.approx([0.75, 0.622], abs=5e-4)
    truth, *_, raab = methods.tables["combining"].iloc[:, -1]
    assert raab == pytest.approx(truth, rel=0.05)
