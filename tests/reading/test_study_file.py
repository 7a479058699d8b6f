import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replication import InputError, load_study, read
from replication.reading import limits
from replication.study import Study
from replication.study.analyses import Between, ModelFinding, TableFinding

GUIDE = Path(__file__).parents[2] / "book" / "guide"
PAGE = (GUIDE / "study-file.md").read_text(encoding="utf-8")
EXAMPLE = "\n".join(re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL))
PEOPLE = pd.DataFrame(
    {
        "age": [20, 30, 40],
        "sex": [1, 2, 1],
        "ethnic": [1, 3, 3],
        "area": ["01", "02", "02"],
        "region": ["North", "South", "South"],
        "tenure": ["own", "rent", "own"],
        "health": [4, 5, -9],
        "income": [-8, "refused", 1.5],
        "weekly": [None, None, 0.03],
        "interviewed": ["01/02/2021", "13/02/2021", ""],
    }
).loc[[0, 1, 2] * 10]


def test_a_study_of_the_first_release_still_reads():
    study = load_study(Path(__file__).with_name("format1.toml"))
    assert [len(each.findings) for each in (*study.models, *study.tables)] == [2, 0, 1]
    assert not (study.rules or study.computed or study.dates)
    assert [*read(PEOPLE, study)] == [*study.variables, "region"]


def test_the_guides_example_loads_and_means_what_it_says(saved):
    study = load_study(saved("\ufeff" + EXAMPLE, "study.toml"))
    assert study.columns[-1] == "region"
    assert [model.name for model in study.models] == [
        "Owning a home",
        "Linear model of Income (£ a year)",
        "Earnings",
    ]
    assert study.models[0].where == {"age": Between(min=16)}
    effect = study.models[0].findings[1]
    assert effect == ModelFinding(effect.sentence, "sex", 2, -1, "supporting")
    share = study.tables[0].findings[0]
    assert share == TableFinding(share.sentence, (4, 5), ((3, 1), (3, 2)), ((1, 1), (1, 2)))
    assert study.label("sex", 2) == "Female"
    assert study.experiments.blank == {"income": (-8,)}
    assert read(PEOPLE, study).income.isna().sum() == 10


def test_the_guide_gives_every_key_and_the_real_limits():
    for key in Study.__annotations__:
        assert re.search(rf"[`\[]{key}[`\]]", PAGE), key
    page = (GUIDE / "own-data.md").read_text(encoding="utf-8")
    for limit in (limits.MOST_RECORDS, limits.MOST_VARIABLES, limits.MOST_CATEGORIES):
        assert f"| {limit:,} |" in page


MISTAKES = [
    ("format = 1", "format = 2", "`format` must be 1. A later format"),
    ("format = 1", 'layout = "sar91"', "`layout` cannot be 'sar91'. Did you mean 'sar1991'"),
    ("targets =", "target =", "`target` is not a known key. Did you mean 'targets'"),
    ('["health", "tenure"]', '"health"', "`targets` must be a [list]"),
    ('["health", "tenure"]', '["health", "sex"]', "`targets` has 'sex', which is also in `keys`"),
    ('keys = ["area"', 'keys = ["aera"', "`keys[1]` is 'aera', which is not in `variables`. Did"),
    ('"ethnic", "area"', '"SEX", "area"', "`variables` has 'SEX' twice"),
    ('region = "area"', 'sex = "area"', "has 'sex' twice"),
    ("[labels.sex]", "[labels.sexo]", "`labels.sexo` is not a known variable. Did you mean 'sex'"),
    ('"probit"', '"probid"', "`models[1].kind` cannot be 'probid'. Did you mean 'probit'"),
    ('positive = ["own"]', "", "`models[1].positive` is missing"),
    ('["own"]', '["owm"]', "`models[1].positive` has the code 'owm', which 'tenure' never takes."),
    ('["own"]', '["Renter"]', "Did you mean 'rent'"),
    ('outcome = "income"', 'outcome = "health"', "`models[2].outcome` of a linear model"),
    ("{ age = { min = 16 } }", "{ sex = { min = 1 } }", "`models[1].where.sex` is a range"),
    ("min = 16, max = 64", "min = 64, max = 16", "`tables[1].where.age` needs"),
    ("level = 2", "", "`models[1].findings[2].level` must be given"),
    ("level = 2", "level = 3", "`models[1].findings[2].level` has the code 3"),
    ("[[3, 1], [3, 2]]", "[3, 1]", "`tables[1].findings[1].higher[1]` must be a [list] of one"),
    ("[[1, 1], [1, 2]]", "[[7, 1]]", "`tables[1].findings[1].lower` has the code 7"),
    ('{ region = ["North"] }', '{ region = ["Norht"] }', "Did you mean 'North'"),
    ('"income", "area"]', '"income"]', "`experiments.variables` lacks 'area'"),
    ("sex * region", "sex * regoin", "`models[3].formula` uses 'regoin', which is not a variable."),
    ("sex * region", "log(sex)", "`models[3].formula` does arithmetic on 'sex'"),
    ("+ I(age**2)", "+ age**2", "`models[3].formula` may join terms only with"),
    ("+ I(age**2)", "+ log(age) - sqrt(age)", "`models[3].formula` may join terms only with"),
    ("robust = true", 'robust = "yes"', "`models[3].robust` must be true or false"),
    ("robust = true", 'weights = "sex"', "`models[3].weights` is 'sex', which is not in `numeric`"),
    ("robust = true", 'outcome = "age"', "`models[3].outcome` is in the `formula`"),
    ("robust = true", "order = [1, 2]", "`models[3].order` is for an ordered model"),
    ('"I(age**2)"', '"I(age**3)"', "`models[3].findings[1].term` is not a term"),
    ('[2, "South"]', "[2]", "`models[3].findings[2].levels` must list a code for each"),
    ('[2, "South"]', '[2, "Suoth"]', "`models[3].findings[2].levels` has the code 'Suoth'"),
    ('mean = "income"', 'mean = "sex"', "`tables[2].mean` is 'sex', which is not in `numeric`"),
    ('mean = "income"', "", "`tables[2].column` must be given"),
    ("format = 1", "format = ", "not valid TOML"),
]


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES)
def test_a_mistake_names_its_key(saved, right, wrong, message):
    assert right in EXAMPLE
    with pytest.raises(InputError, match=re.escape(message)):
        read(PEOPLE, saved(EXAMPLE.replace(right, wrong, 1), "study.toml"))


def test_a_mistyped_study_suggests_a_built_in_one():
    with pytest.raises(InputError, match="Did you mean 'ons2011'"):
        load_study("ons2001")


def test_default_names_are_unique(saved):
    text = 'variables = ["a", "b"]\n' + '[[tables]]\nrows = ["a"]\ncolumn = "b"\n' * 2
    assert [t.name for t in load_study(saved(text, "s.toml")).tables] == ["b by a", "b by a (2)"]


@pytest.mark.parametrize("name", ["acs", "ons2011"])
def test_built_in_studies_label_every_code(census, name):
    people, study = census(name)
    for variable in {*study.variables} - {*study.numeric, "NOC"}:
        assert {*people[variable].cat.categories} <= {*study.labels[variable]}, variable


def inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {inline(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(inline, value))}]" if isinstance(value, list) else json.dumps(value)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


JUNK = st.recursive(
    st.sampled_from(["", "age", "sex", "own", "../x", 0, 1, -1, 2.5, True]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["min", "sex"]), inner)
    ),
    max_leaves=3,
)


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len([*places(tomllib.loads(EXAMPLE))]) - 1), st.none() | JUNK)
def test_any_one_edit_gives_a_sound_study_or_an_input_error(tmp_path_factory, place, junk):
    document = tomllib.loads(EXAMPLE)
    holder, key = [*places(document)][place]
    if junk is None:
        del holder[key]
    else:
        holder[key] = junk
    path = tmp_path_factory.getbasetemp() / "edited.toml"
    path.write_text(
        "\n".join(f"{key} = {inline(value)}" for key, value in document.items()), "utf-8"
    )
    with suppress(InputError):
        study = load_study(path)
        used = {*study.keys, *study.targets, *study.numeric}
        used.update(*({m.outcome, *m.predictors, *m.where} for m in study.models))
        used.update(*({t.column, *t.rows, *t.where} for t in study.tables))
        assert used <= {*study.columns}
        assert tuple(read(PEOPLE, study)) == study.columns
