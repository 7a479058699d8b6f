"""No exhibit gives back what another hides, and none is hidden without need."""

import numpy as np
import pandas as pd
import pytest

from replication import rate
from replication.estimation.tables import percentages
from replication.rating.findings import Exhibit
from replication.study import Study
from replication.study.analyses import Between, ModelSpec, TableSpec

REGIONS = ["a", "b", "c", "d", "e"]
BY_REGION = TableSpec("by region", ("region",), "ill")


def people_of(ill=(200, 3, 40, 150, 300)):
    """Each region has ten times as many well people as ill ones, and 400 more."""
    rng = np.random.default_rng(0)
    rows = [
        (region, answer)
        for region, n in zip(REGIONS, ill, strict=True)
        for answer in ["yes"] * n + ["no"] * (400 + 10 * n)
    ]
    people = pd.DataFrame(rows, columns=["region", "ill"])
    ages = rng.integers(20, 80, len(people))
    ages[:4] = 90
    draw = {"sex": ["f", "m"], "tenure": ["own", "rent"]}
    return people.assign(age=ages, **{k: rng.choice(v, len(people)) for k, v in draw.items()})


def rated(people, *specs, **options):
    tables, models = ([s for s in specs if isinstance(s, kind)] for kind in (TableSpec, ModelSpec))
    study = Study("test", tuple(people), ("age",), tables=tuple(tables), models=tuple(models))
    return rate(people, people, study, **options)


def hidden(result, exhibit, axis="row"):
    cells = result.estimates[result.estimates.exhibit == exhibit]
    assert cells.value[cells.hidden].isna().all()
    return set(cells[axis][cells.hidden])


@pytest.mark.parametrize("kind", ["logit", "probit"])
def test_a_model_hides_the_coefficient_of_a_tables_cover(kind):
    result = rated(people_of(), BY_REGION, ModelSpec("m", "ill", ("region", "sex"), ("yes",), kind))
    assert hidden(result, "by region") == {"b", "c"}
    assert hidden(result, "m") == {"Intercept", "region: c (against a)"}
    assert not result.findings.sentence.str.contains("region: c").any()


def test_a_cover_that_is_the_reference_hides_that_variable_alone():
    people = people_of((40, 3, 200, 150, 300))
    result = rated(people, BY_REGION, ModelSpec("m", "ill", ("region", "sex"), ("yes",)))
    shown = result.estimates.query("exhibit == 'm' and not hidden")
    assert set(shown.row) == {"sex: m (against f)"}


def test_a_model_of_merged_answers_does_not_split_the_hidden_cells():
    people = people_of()
    people.loc[(people.ill == "no") & (people.sex == "f"), "ill"] = "maybe"
    table = rated(people, BY_REGION)
    (spared,) = {"no", "maybe"} - hidden(table, "by region", "column")
    result = rated(people, BY_REGION, ModelSpec("m", "ill", ("region",), ("yes", spared)))
    assert {"region: b (against a)", "region: c (against a)"} <= hidden(result, "m")


def test_a_finer_or_turned_table_hides_the_cover_too():
    people = people_of()
    people.loc[people.region == "d", "sex"] = ["f"] * 12 + ["m"] * 138 + ["f"] * 20 + ["m"] * 1880
    finer, turned = (
        TableSpec("finer", ("region", "sex"), "ill"),
        TableSpec("turned", ("ill", "tenure"), "region"),
    )
    result = rated(people, BY_REGION, finer, turned)
    assert {"c, f", "c, m"} <= hidden(result, "finer")
    assert "c" in hidden(result, "turned", "column")
    assert "e" not in hidden(result, "by region")


def test_exhibits_that_reveal_nothing_are_left_whole():
    others = TableSpec("t", ("region",), "tenure"), ModelSpec("m", "sex", ("region",), ("f",))
    result = rated(people_of(), BY_REGION, *others, TableSpec("s", ("sex",), "ill"))
    assert set(result.estimates.exhibit[result.estimates.hidden]) == {"by region"}
    assert not rated(people_of(), BY_REGION, protected=False).estimates.hidden.any()


def test_a_rare_rows_size_is_covered_by_the_same_row_everywhere():
    people = people_of((200, 30, 40, 150, 300))
    people.loc[:3, "region"] = "rare"
    people.loc[people.region == "d", "tenure"] = ["own"] * 5 + ["rent"] * 2045
    result = rated(people, BY_REGION, TableSpec("t", ("region",), "tenure"))
    assert hidden(result, "by region") == hidden(result, "t") - {"d"} == {"b"}


@pytest.mark.parametrize(
    "second",
    [
        TableSpec("second", ("sex",), "ill", {"age": Between(max=85)}),
        ModelSpec("second", "ill", ("region",), ("yes",), where={"age": Between(max=85)}),
    ],
)
def test_an_exhibit_of_four_people_fewer_is_hidden_with_the_reason(second):
    result = rated(people_of((200, 30, 40, 150, 900)), TableSpec("first", ("sex",), "ill"), second)
    first, second = (row for _, row in result.ratings.iterrows())
    assert (first.withheld, hidden(result, "first")) == ("", set())
    assert "first by fewer than 10 people" in second.withheld
    assert pd.isna(second["size"])
    assert result.estimates.query("exhibit == 'second'").value.isna().all()
    assert result.findings.query("exhibit == 'second'").hidden.all()


@pytest.mark.parametrize(("start", "expected"), [(0, False), (2, True), (40, False), (3000, False)])
def test_functions_of_the_same_size_are_told_apart_by_their_people(start, expected):
    def window(first):
        def table(people):
            chosen = people[people.index.isin(range(first, first + 3000))]
            return percentages(pd.crosstab(chosen.sex, chosen.tenure))

        return table

    exhibits = [Exhibit("one", "", window(0)), Exhibit("two", "", window(start))]
    ratings = rated(people_of(), exhibits=exhibits).ratings
    assert list(ratings.withheld != "") == [False, expected]


def test_a_subset_does_not_leave_a_small_remainder_in_a_cell():
    people = people_of((200, 30, 40, 150, 300))
    people.loc[(people.region == "d") & (people.ill == "yes"), "sex"] = ["f"] * 3 + ["m"] * 147
    result = rated(people, BY_REGION, TableSpec("men", ("region",), "ill", {"sex": ("m",)}))
    assert "d" in hidden(result, "men")
    assert "e" not in hidden(result, "men")


def test_a_table_of_a_hidden_cells_people_is_hidden_with_its_size():
    cover = TableSpec("cover", ("sex",), "tenure", {"region": ("c",), "ill": ("yes",)})
    ratings = rated(people_of(), BY_REGION, cover).ratings
    assert list(ratings["size"].isna()) == [False, True]


def test_a_function_that_cannot_run_on_few_records_is_still_protected():
    def table(people):
        counts = pd.crosstab(people.ill, people.region)
        return percentages(counts[["b", "c", "d"]]) if counts.b.yes else 1 / 0

    def plain(people):
        return percentages(pd.crosstab(people.region, people.ill))

    result = rated(people_of(), exhibits=[Exhibit("one", "", plain), Exhibit("two", "", table)])
    assert hidden(result, "two", "column") == {"b", "c"}


def test_everyone_else_leaves_out_a_total_row():
    def table(people):
        counts = pd.crosstab(people.region, people.ill, margins=True).drop(columns="All")
        return percentages(counts, overlapping=["All"])

    people = people_of((200, 12, 40, 150, 900))
    findings = rated(people, exhibits=[Exhibit("t", "", table)]).findings.set_index("group")
    assert not findings.index.str.contains("All").any()
    others = 100 * people.ill[people.region != "b"].value_counts(normalize=True)
    shares = findings.loc["“region: b”", ["original_higher", "original_lower"]].to_numpy(float)
    assert np.isclose(shares[:, None], others).any()
