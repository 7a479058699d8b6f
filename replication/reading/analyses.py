"""The models, tables and subsets of a study file."""

from collections import Counter
from dataclasses import replace
from typing import TypeVar

from replication.errors import suggestion
from replication.reading.entries import Entry
from replication.reading.study import (
    Between,
    Code,
    ModelFinding,
    ModelSpec,
    Study,
    TableFinding,
    TableSpec,
    Where,
)

ROLES = ("headline", "supporting")

Spec = TypeVar("Spec", ModelSpec, TableSpec)


def models(entry: Entry, study: Study) -> tuple[ModelSpec, ...]:
    return _named(entry, [_model(each, study) for each in entry.each()])


def tables(entry: Entry, study: Study) -> tuple[TableSpec, ...]:
    return _named(entry, [_table(each, study) for each in entry.each()])


def subset(entry: Entry, study: Study) -> Where:
    return {
        name: _condition(entry[name], name in study.numeric)
        for name in entry.keys(study.columns, "variable")
    }


def _condition(entry: Entry, numeric: bool) -> tuple[Code, ...] | Between:
    if not isinstance(entry.value, dict):
        return entry.codes(numeric)
    if not numeric:
        entry.refuse("is a range, but the variable is not in `numeric`. List its codes instead.")
    between = Between(**{end: entry[end].number() for end in entry.keys(["min", "max"])})
    if not entry.value or between.min > between.max:
        entry.refuse("needs a `min`, a `max`, or both with the smaller as `min`.")
    return between


def _model(entry: Entry, study: Study) -> ModelSpec:
    entry.keys(ModelSpec.__annotations__)
    outcome = entry["outcome"].name(study.columns)
    predictors = entry["predictors"].names(study.columns, required=True)
    kind = entry["kind"].choice(("logit", "probit", "linear"))
    if outcome in predictors:
        entry["predictors"].refuse(f"has the outcome, {outcome!r}. Take it out.")
    if kind == "linear" and outcome not in study.numeric:
        entry["outcome"].refuse(f"of a linear model must be in `numeric`, and {outcome!r} is not.")
    if kind == "linear" and entry["positive"].value is not None:
        entry["positive"].refuse("has no meaning in a linear model. Take it out.")
    return ModelSpec(
        name=entry["name"].of(str, "").strip()
        or f"{kind.title()} model of {study.title_of(outcome)}",
        outcome=outcome,
        predictors=predictors,
        positive=() if kind == "linear" else entry["positive"].codes(outcome in study.numeric),
        kind=kind,
        where=subset(entry["where"], study),
        findings=tuple(_model_finding(f, predictors, study) for f in entry["findings"].each()),
    )


def _model_finding(entry: Entry, predictors: tuple[str, ...], study: Study) -> ModelFinding:
    entry.keys(ModelFinding.__annotations__)
    predictor = entry["predictor"].name(study.columns)
    if predictor not in predictors:
        entry["predictor"].refuse(f"is not in `predictors`. {suggestion(predictor, predictors)}")
    if (predictor in study.numeric) != (entry["level"].value is None):
        entry["level"].refuse("must be given for a categorical predictor, and only for one.")
    return ModelFinding(
        sentence=entry["sentence"].name(None),
        predictor=predictor,
        level=None if predictor in study.numeric else entry["level"].code(),
        sign=entry["sign"].choice((1, -1)),
        role=entry["role"].choice(ROLES),
    )


def _table(entry: Entry, study: Study) -> TableSpec:
    entry.keys(TableSpec.__annotations__)
    rows = entry["rows"].names(study.columns, required=True)
    column = entry["column"].name(study.columns)
    if column in rows:
        entry["rows"].refuse(f"has the table's `column`, {column!r}. Take it out.")
    return TableSpec(
        name=entry["name"].of(str, "").strip()
        or f"{study.title_of(column)} by {' and '.join(map(study.title_of, rows))}",
        rows=rows,
        column=column,
        where=subset(entry["where"], study),
        findings=tuple(_table_finding(f, rows, column, study) for f in entry["findings"].each()),
    )


def _table_finding(entry: Entry, rows: tuple[str, ...], column: str, study: Study) -> TableFinding:
    def row(item: Entry) -> tuple[Code, ...]:
        cells = item.each() if isinstance(item.value, list) else [item]
        if len(cells) != len(rows):
            item.refuse(f"must be a [list] of one code for each of {', '.join(rows)}.")
        return tuple(c.code(name in study.numeric) for c, name in zip(cells, rows, strict=True))

    entry.keys(TableFinding.__annotations__)
    higher = tuple(map(row, entry["higher"].each(required=True)))
    lower = tuple(map(row, entry["lower"].each()))
    if {*higher} & {*lower}:
        entry["lower"].refuse("shares a row with `higher`. Keep it in only one.")
    return TableFinding(
        sentence=entry["sentence"].name(None),
        columns=entry["columns"].codes(column in study.numeric),
        higher=higher,
        lower=lower,
        role=entry["role"].choice(ROLES),
    )


def _named(entry: Entry, specs: list[Spec]) -> tuple[Spec, ...]:
    """Results are filed by name, so a second exhibit of one name gains a number."""
    seen: Counter[str] = Counter()
    named = []
    for spec in specs:
        seen[spec.name] += 1
        count = seen[spec.name]
        named.append(spec if count == 1 else replace(spec, name=f"{spec.name} ({count})"))
    entry.refuse_repeats(spec.name for spec in named)
    return tuple(named)
