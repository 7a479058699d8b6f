"""The verdict on a user's files: its rules, and the page on data whose answers are known."""

import numpy as np
import pandas as pd
import pytest

RARE = "Zzyzx"
VARIABLES = 'format = 1\ntitle = "Toy"\nvariables = ["group", "ill", "age", "town"]\n'
RISK = 'keys = ["town", "age", "group"]\ntargets = ["ill"]\n'
TABLE = '[[tables]]\nname = "4.10"\nrows = ["group"]\ncolumn = "ill"\n'
STATED = (
    f'[[tables.findings]]\nsentence = "{RARE} people are ill more often."\n'
    f'columns = ["yes"]\nhigher = ["{RARE}"]\n'
    '[[tables.findings]]\nsentence = "Bs are ill <b>more</b> often."\ncolumns = ["yes"]\n'
    'higher = ["b"]\nlower = ["a"]\n'
)
HOLDS, CHANGES, LOST = "holds", "changes in emphasis", "lost"


@pytest.fixture(scope="module")
def rule(rules):
    return rules("verdict")


def followed(*rows):
    columns = ["method", "finding", "release", "fate", "retention"]
    about = {"paper": "own", "exhibit": "1", "analysis": "1", "imputation": "single"}
    about |= {"sentence": "So.", "role": "headline", "hidden": False, "group_size": 50}
    return pd.DataFrame(rows, columns=columns).assign(**about)


def test_only_single_releases_of_methods_that_met_every_finding_are_compared(rule):
    rows = followed(
        ("outside", 1, 1, HOLDS, 1),
        ("outside", 2, 1, LOST, 0),
        ("outside", 3, 1, "not counted", 0),
        ("outside", 1, None, HOLDS, 1),
        ("cart", 1, 1, HOLDS, 1),
        ("cart", 1, 2, HOLDS, 1),
        ("pram", 1, 1, HOLDS, 1),
        ("pram", 2, 1, HOLDS, 1),
    )
    rows.loc[3, "imputation"] = "multiple"
    assert rule.comparable(rows, ["outside", "cart"]).index.tolist() == [0, 1]


def test_fates_are_averaged_over_each_methods_own_releases(rule):
    rows = followed(
        ("outside", 1, 1, HOLDS, 1), ("outside", 1, 2, LOST, 0), ("cart", 1, 1, LOST, 0)
    )
    means = rule.in_average_release(rows)[[HOLDS, CHANGES, LOST]]
    assert means.T.to_dict("list") == {"outside": [0.5, 0, 0.5], "cart": [0, 0, 1]}


@pytest.fixture
def four_findings():
    """Lost once, lost twice, reversed twice, and weakened twice."""
    fates = [(LOST, 0), (HOLDS, 1), *[(LOST, 0.1)] * 2, *[(LOST, -1)] * 2, *[(CHANGES, 0.3)] * 2]
    return followed(*(("outside", n // 2 + 1, n % 2 + 1, *fate) for n, fate in enumerate(fates)))


def test_headlines_are_listed_first_and_then_the_worst_losses(rule, four_findings):
    four_findings.loc[four_findings.finding == 3, "role"] = "supporting"
    listed = rule.worst_first(four_findings).reset_index()
    assert (listed.finding.tolist(), listed.lost.tolist()) == ([2, 1, 4, 3], [2, 1, 0, 2])


def test_each_group_is_ranked_once_by_its_worst_finding(rule, four_findings):
    groups = four_findings.finding.map({1: "x", 2: "y", 3: "y", 4: "z"})
    ranked = rule.worst_served(four_findings.assign(group=groups)).reset_index()
    assert (ranked.group.tolist(), ranked.finding.tolist()) == (["y", "x", "z"], [3, 1, 4])


def test_the_samples_are_those_of_the_worst_files_and_one_unknown_risk_leaves_none(rule):
    mine = pd.DataFrame({"utility": [0.9, 0.6], "utility_equivalent": ["10%", "9%"]})
    mine = mine.assign(sample_risk=["30%", "4%"], sample_risk_fraction=[0.3, 0.04])
    assert rule.least_favourable(mine) == {"utility": "9%", "risk": "30%"}
    mine.loc[0, ["sample_risk", "sample_risk_fraction"]] = None
    assert rule.least_favourable(mine) == {"utility": "9%", "risk": None}


def test_the_most_exposed_target_is_that_of_any_one_of_your_files(rule):
    targets = pd.DataFrame({"release": ["Yours"] * 4 + ["cart"], "target": [*"ababa"]})
    exposed = rule.most_exposed(targets.assign(tcap=[0.7, 0.1, 0.7, 0.9, 1]))
    assert (exposed.target, exposed.tcap) == ("b", 0.9)
    assert rule.most_exposed(targets.assign(tcap=np.nan)) is None


@pytest.fixture(scope="module")
def own(tmp_path_factory, run, toy):
    folder = tmp_path_factory.mktemp("own")
    given = toy(folder, 3000, VARIABLES + RISK + TABLE + STATED)
    given["synthetic"] = [str(folder / "shuffle.csv"), str(folder / "copy.csv")]
    methods = ["cart-rates", "bootstrap", "pram"]
    results = run("own_analyses", folder, methods=methods, **given).results
    return lambda notebook, **changed: run(notebook, folder, results | changed, **given)


@pytest.fixture(scope="module")
def page(own):
    return own("verdict")


@pytest.fixture(scope="module")
def comparators(own):
    return own("beyond/comparators")


def test_the_verdict_opens_by_calling_out_the_copy_and_not_the_shuffle(page):
    opening = page.verdict.partition("**Findings.**")[0]
    assert "Called out" in opening
    assert ("copy\\.csv" in opening, "shuffle" in opening) == (True, False)
    assert page.results["verdict"].called_out[:2].tolist() == [False, True]
    assert "No sample can stand for the risk" in page.verdict


def test_the_verdict_leaves_out_a_method_that_was_rated_on_fewer_findings(own, page):
    assert "`cart` keeps" in page.verdict
    findings = page.names.findings.query("method != 'cart' or finding == 1")
    assert "`cart` keeps" not in own("verdict", findings=findings).verdict


def test_the_verdict_counts_a_hidden_loss_that_no_chapter_names(page, comparators):
    assert "Of 2 findings" in page.verdict
    assert "1 would reveal small cells" in page.verdict
    assert "Bs are ill &lt;b&gt;more&lt;/b&gt; often" in page.words
    for chapter in (page, comparators):
        saved = [frame.to_csv() for frame in (chapter.results | chapter.tables).values()]
        assert RARE not in chapter.words + "".join(saved)


def test_a_table_that_is_named_like_a_number_keeps_its_name(page):
    assert page.names.losses.Analysis.tolist() == page.names.served.Analysis.tolist() == ["4.10"]
    assert page.words.count(">4.10<") == 2


def test_pram_copies_the_records_whose_keys_it_leaves_alone(comparators):
    scores = comparators.results["comparators"].set_index("method")
    assert scores.copied_uniques["pram"] == pytest.approx(0.78, abs=0.06)
    assert scores.copied_uniques["bootstrap"] == pytest.approx(1 - np.exp(-1), abs=0.04)
    assert comparators.results["conclusions"].outcome[0] == "holds"


def test_fifty_rows_and_no_keys_are_not_rated_and_never_called_safe(tmp_path, run, toy):
    given = toy(tmp_path, 50, VARIABLES + TABLE) | {"synthetic": [str(tmp_path / "shuffle.csv")]}
    results = run("own_analyses", tmp_path, **given).results
    comparators = run("beyond/comparators", tmp_path, results, **given)
    assert set(comparators.results["conclusions"].outcome) == {"undecided"}
    verdict = run("verdict", tmp_path, results, **given).verdict
    assert "TCAP is undefined" in verdict
    assert "No sample can stand for the risk" in verdict


def test_a_copy_with_jittered_incomes_keeps_its_utility_in_bands(tmp_path, run):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"sex": rng.integers(2, size=400), "pay": rng.normal(0, 1e4, 400)})
    people.to_csv(tmp_path / "people.csv", index=False)
    people.assign(pay=people.pay + 0.01).to_csv(tmp_path / "jitter.csv", index=False)
    (tmp_path / "study.toml").write_text('variables = ["sex", "pay"]\nnumeric = ["pay"]')
    given = {"data": str(tmp_path / "people.csv"), "study": str(tmp_path / "study.toml")}
    page = run("verdict", tmp_path, synthetic=[str(tmp_path / "jitter.csv")], m=1, **given)
    mine = page.results["verdict"].iloc[0]
    assert (mine.utility < 0.7, mine.banded_utility) == (True, 1)
    assert "in bands, your utility is 1.00" in page.verdict


def test_a_study_with_no_analyses_gets_a_verdict_that_keeps_a_rare_targets_count(
    tmp_path, run, toy
):
    given = toy(tmp_path, 200, VARIABLES + 'keys = ["age"]\ntargets = ["group", "town"]\n')
    page = run("verdict", tmp_path, synthetic=[str(tmp_path / "shuffle.csv")], **given)
    assert "no tables or models" in page.verdict
    counts = page.names.chapter.people.group.value_counts().to_numpy()
    merged = np.r_[counts[:-2], counts[-2:].sum()]  # the rare group joins the next smallest
    exact, safe = (round(((each / 200) ** 2).sum(), 2) for each in (counts, merged))
    assert page.tables["targets"]["group: TCAP"].iloc[-1] == safe != exact
    assert page.tables["targets"].filter(like="TCAP").iloc[0].notna().all()


def test_named_methods_stand_side_by_side_and_their_names_stay_text(tmp_path, run, toy):
    given = toy(tmp_path, 3000, VARIABLES + RISK + TABLE + STATED)
    files = {"<b>a|b": "shuffle.csv", "mine": "copy.csv"}
    given["synthetic"] = {name: [str(tmp_path / file)] for name, file in files.items()}
    results = run("own_analyses", tmp_path, methods=["bootstrap"], **given).results
    page = run("verdict", tmp_path, results, **given)
    rows = [line.strip("| ").split(" | ") for line in page.verdict.splitlines() if line[:2] == "| "]
    table = {heading: cells for heading, *cells in rows}
    assert table["Measure"] == [r"“\<b\>a\|b”", "`mine`", "`cart`", "`bootstrap`"]
    assert table["Of 2 findings, the average file keeps"][:2] == ["0", "2"]
    assert table["Unique real records that are copied"][1] in ("99.9%", "100.0%")
    assert page.tables["losses"].iloc[0, -2:].tolist() == [1, 0]
    assert "<b>" not in page.words
    assert RARE not in page.words
    results["findings"] = results["findings"].replace({"fate": {LOST: HOLDS}})
    assert "Findings that are lost" not in run("verdict", tmp_path, results, **given).words


def test_with_no_release_the_default_synthesiser_is_judged_and_named(tmp_path, run, toy):
    page = run("verdict", tmp_path, **toy(tmp_path, 600, VARIABLES + RISK))
    assert "**Toy:** 600 records of 4 variables" in page.verdict
    assert "default synthesiser, `cart-rates`" in page.verdict
    assert page.names.mine.index.tolist() == ["cart-rates"]


def test_with_no_analyses_a_lost_interaction_is_found_though_every_pair_is_kept(tmp_path, run):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.integers(2, size=(4000, 4)), columns=[*"abcd"])
    pairs_only = people.copy()
    people["c"] = (people.a ^ people.b) ^ (rng.random(4000) < 0.2)
    files = {
        "people": people,
        "pairs": pairs_only,
        "whole": people[::2],
    }
    for name, frame in files.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "study.toml").write_text('variables = ["a", "b", "c", "d"]')
    given = {"data": str(tmp_path / "people.csv"), "study": str(tmp_path / "study.toml"), "m": 1}
    given["synthetic"] = {name: [str(tmp_path / f"{name}.csv")] for name in ("pairs", "whole")}
    page = run("verdict", tmp_path, **given)
    assert "three\\-way interactions, the share that holds | 0% | 100% |" in page.verdict


def test_the_variable_and_group_that_a_release_spoils_are_ranked_worst(tmp_path, run):
    rng = np.random.default_rng(0)
    town = rng.choice(["x", "y", "z"], 6000, p=[0.45, 0.45, 0.1])
    people = pd.DataFrame({"sex": rng.integers(2, size=6000), "town": town})
    people["car"] = rng.random(6000) < np.where(town == "z", 0.1, 0.6)
    people.to_csv(tmp_path / "people.csv", index=False)
    people.assign(car=people.car | (town == "z")).to_csv(tmp_path / "cars.csv", index=False)
    (tmp_path / "study.toml").write_text('variables = ["sex", "town", "car"]\ntitles.car = "A car"')
    given = {"data": str(tmp_path / "people.csv"), "study": str(tmp_path / "study.toml"), "m": 1}
    tables = run("verdict", tmp_path, synthetic=[str(tmp_path / "cars.csv")], **given).tables
    moved = (~people.car & (town == "z")).mean()
    variable, group = tables["worst-variables"].iloc[0], tables["worst-groups"].iloc[0]
    assert (variable.Variable, variable.Yours) == ("A car", pytest.approx(moved, abs=0.005))
    assert (group.Group, group.Yours) == ("town: z", pytest.approx(0.9 / 2, abs=0.03))


def test_the_verdict_counts_the_records_that_break_each_rule(tmp_path, run):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"age": rng.integers(40, 60, 1000), "wed": rng.integers(20, 40, 1000)})
    release = people.sample(frac=1, replace=True, random_state=0, ignore_index=True)
    release.loc[:199, "wed"], release.loc[997:, "age"] = 70, 200
    people.to_csv(tmp_path / "people.csv", index=False)
    release.to_csv(tmp_path / "release.csv", index=False)
    study = 'variables = ["age", "wed"]\nnumeric = ["age", "wed"]\n'
    (tmp_path / "study.toml").write_text(study + 'rules = ["age < 120", "wed <= age"]')
    given = {"data": str(tmp_path / "people.csv"), "study": str(tmp_path / "study.toml"), "m": 1}
    page = run("verdict", tmp_path, synthetic=[str(tmp_path / "release.csv")], **given)
    counted = page.tables["impossible"].set_index("Test")
    assert counted.Yours[:3].to_dict() == {
        "Any of these": "20%",
        "wed <= age": "20%",
        "age < 120": "under 10 records",
    }
    assert set(counted.bootstrap) == {"0%"}
    assert "In your file, 20\\% fail a test" in page.verdict
