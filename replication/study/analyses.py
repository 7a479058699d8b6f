"""The tables, models and subsets of a study, each with the checks that span its keys."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Discriminator, Tag

from replication.errors import InputError, suggestion
from replication.study.fields import (
    ByColumn,
    Code,
    Codes,
    Column,
    Columns,
    Fault,
    Filled,
    Number,
    Row,
    Text,
    Written,
    coded,
)

SHARED_ROW = "shares a row with `higher`. Keep it in one."

Role = Literal["headline", "supporting"]
Recode = Callable[[str, str, Code], Code]
"""From a code's key in the file, its variable and the code, to the code that takes its place."""


@dataclass(frozen=True)
class Between:
    """An inclusive range of a numeric variable."""

    min: Number = -np.inf
    max: Number = np.inf


def _subset(where: Mapping[str, Any], info: Any) -> Mapping[str, Any]:
    numeric = info.context["numeric"]
    for name, wanted in where.items():
        if isinstance(wanted, Between) and name not in numeric:
            raise Fault("is a range, but the variable is not in `numeric`. List its codes.", name)
        if isinstance(wanted, Between) and (wanted == Between() or wanted.min > wanted.max):
            raise Fault("needs a `min`, a `max`, or both with the smaller as `min`.", name)
    lists = {name: wanted for name, wanted in where.items() if isinstance(wanted, tuple)}
    return {**where, **{name: coded(lists[name], name in numeric, name) for name in lists}}


Condition = Annotated[
    Annotated[Codes, Tag("[codes]")] | Annotated[Between, Tag("[range]")],
    Discriminator(lambda value: "[range]" if isinstance(value, dict) else "[codes]"),
]
Where = Annotated[Mapping[str, Condition], ByColumn, AfterValidator(_subset)]


def select(people: pd.DataFrame, where: Where) -> np.ndarray:
    """Which records meet every condition."""
    chosen = np.ones(len(people), dtype=bool)
    for variable, wanted in where.items():
        column = people[variable]
        if isinstance(wanted, Between):
            chosen &= column.between(wanted.min, wanted.max).to_numpy()
        else:
            chosen &= column.isin(wanted).to_numpy()
    return chosen


def recoded_where(where: Where, key: str, recode: Recode) -> Where:
    return {
        name: wanted
        if isinstance(wanted, Between)
        else tuple(recode(f"{key}.where.{name}", name, code) for code in wanted)
        for name, wanted in where.items()
    }


@dataclass(frozen=True)
class TableFinding:
    """The share in `columns` is higher among the `higher` rows than among the `lower` ones.

    A row is one code for each of the table's row variables. No `lower` means all other rows.
    """

    sentence: Text
    columns: Codes
    higher: Annotated[tuple[Row, ...], Filled]
    lower: tuple[Row, ...] = ()
    role: Role = "headline"


@dataclass(frozen=True)
class TableSpec:
    """The percentage in each category of `column`, within each combination of `rows`."""

    name: str
    rows: Annotated[Columns, Filled]
    column: Column
    where: Where = field(default_factory=dict)
    findings: tuple[TableFinding, ...] = ()

    def checked(self, info: Any) -> "TableSpec":
        numeric, findings = info.context["numeric"], []
        if self.column in self.rows:
            raise Fault(f"has the table's `column`, {self.column!r}. Take it out.", "rows")

        def row(codes: tuple[Code, ...], *keys: str | int) -> tuple[Code, ...]:
            if len(codes) != len(self.rows):
                names = ", ".join(self.rows)
                raise Fault(f"must be a [list] of one code for each of {names}.", *keys)
            pairs = zip(codes, self.rows, strict=True)
            return tuple(coded([code], name in numeric, *keys)[0] for code, name in pairs)

        for i, stated in enumerate(self.findings):
            higher = tuple(row(r, "findings", i, "higher", j) for j, r in enumerate(stated.higher))
            lower = tuple(row(r, "findings", i, "lower", j) for j, r in enumerate(stated.lower))
            if {*higher} & {*lower}:
                raise Fault(SHARED_ROW, "findings", i, "lower")
            columns = coded(stated.columns, self.column in numeric, "findings", i, "columns")
            findings.append(replace(stated, columns=columns, higher=higher, lower=lower))
        return replace(self, findings=tuple(findings))

    def recoded(self, key: str, recode: Recode) -> "TableSpec":
        def rows(at: str, given: tuple[Row, ...]) -> tuple[Row, ...]:
            return tuple(tuple(map(partial(recode, at), self.rows, row)) for row in given)

        where, findings = recoded_where(self.where, key, recode), []
        for i, stated in enumerate(self.findings, 1):
            at = f"{key}.findings[{i}]"
            columns = tuple(recode(f"{at}.columns", self.column, c) for c in stated.columns)
            higher, lower = rows(f"{at}.higher", stated.higher), rows(f"{at}.lower", stated.lower)
            if {*higher} & {*lower}:
                raise InputError(f"`{at}.lower` {SHARED_ROW}")
            findings.append(replace(stated, columns=columns, higher=higher, lower=lower))
        return replace(self, where=where, findings=tuple(findings))


@dataclass(frozen=True)
class ModelFinding:
    """The coefficient of `predictor` (at `level`, if it is categorical) has this sign."""

    sentence: Text
    predictor: Column
    level: Written | None = None
    sign: Literal[1, -1] = 1
    role: Role = "headline"

    def checked(self, info: Any) -> "ModelFinding":
        if (self.predictor in info.context["numeric"]) != (self.level is None):
            raise Fault("must be given for a categorical predictor, and only for one.", "level")
        if self.level is None:
            return self
        return replace(self, level=coded([self.level], False, "level")[0])


@dataclass(frozen=True)
class ModelSpec:
    """A regression. `positive` lists the outcome's codes that count as 1; linear has none."""

    name: str
    outcome: Column
    predictors: Annotated[Columns, Filled]
    positive: Codes = ()
    kind: Literal["logit", "probit", "linear"] = "logit"
    where: Where = field(default_factory=dict)
    findings: tuple[Annotated[ModelFinding, AfterValidator(ModelFinding.checked)], ...] = ()

    def checked(self, info: Any) -> "ModelSpec":
        numeric, linear = self.outcome in info.context["numeric"], self.kind == "linear"
        if self.outcome in self.predictors:
            raise Fault(f"has the outcome, {self.outcome!r}. Take it out.", "predictors")
        if linear and not numeric:
            problem = f"of a linear model must be in `numeric`, and {self.outcome!r} is not."
            raise Fault(problem, "outcome")
        if linear == bool(self.positive):
            problem = "has no meaning in a linear model. Take it out." if linear else "is missing."
            raise Fault(problem, "positive")
        for i, stated in enumerate(self.findings):
            if stated.predictor not in self.predictors:
                hint = suggestion(stated.predictor, self.predictors)
                raise Fault(f"is not in `predictors`. {hint}", "findings", i, "predictor")
        return replace(self, positive=coded(self.positive, numeric, "positive"))

    def recoded(self, key: str, recode: Recode) -> "ModelSpec":
        where = recoded_where(self.where, key, recode)
        positive = tuple(recode(f"{key}.positive", self.outcome, code) for code in self.positive)
        findings = tuple(
            f
            if f.level is None
            else replace(f, level=recode(f"{key}.findings[{i}].level", f.predictor, f.level))
            for i, f in enumerate(self.findings, 1)
        )
        return replace(self, where=where, positive=positive, findings=findings)
