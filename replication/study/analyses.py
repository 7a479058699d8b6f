"""The tables, models and subsets of a study, each with the checks that span its keys."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Discriminator, PlainValidator, Tag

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
    known_columns,
)
from replication.study.formulas import Factor, Product, parsed, products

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


def _quantity(name: str, info: Any) -> str:
    if name not in info.context["numeric"]:
        raise Fault(f"is {name!r}, which is not in `numeric`.")
    return name


Quantity = Annotated[Column, AfterValidator(_quantity)]


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise Fault("must be true or false, without quotes.")
    return value


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise Fault(str(fault), key) from None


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
    In a table of means there are no `columns`.
    """

    sentence: Text
    columns: Codes = ()
    higher: Annotated[tuple[Row, ...], Filled] = ()
    lower: tuple[Row, ...] = ()
    role: Role = "headline"


@dataclass(frozen=True)
class TableSpec:
    """The percentage in each category of `column`, within each combination of `rows`.

    Or the `mean` of a variable, which checking also makes the `column`.
    """

    name: str
    rows: Annotated[Columns, Filled]
    column: Column = ""
    where: Where = field(default_factory=dict)
    findings: tuple[TableFinding, ...] = ()
    mean: Quantity = ""
    weights: Quantity = ""

    @property
    def variables(self) -> set[str]:
        return {*self.rows, self.column, *self.where, self.weights} - {""}

    def checked(self, info: Any) -> "TableSpec":
        numeric, findings = info.context["numeric"], []
        if bool(self.column) == bool(self.mean):
            raise Fault("must be given, or else `mean`, but not both.", "column")
        key, column = ("mean", self.mean) if self.mean else ("column", self.column)
        if column in self.rows:
            raise Fault(f"has the table's `{key}`, {column!r}. Take it out.", "rows")

        def row(codes: tuple[Code, ...], *keys: str | int) -> tuple[Code, ...]:
            if len(codes) != len(self.rows):
                names = ", ".join(self.rows)
                raise Fault(f"must be a [list] of one code for each of {names}.", *keys)
            pairs = zip(codes, self.rows, strict=True)
            return tuple(coded([code], name in numeric, *keys)[0] for code, name in pairs)

        for i, stated in enumerate(self.findings):
            if not stated.higher:
                raise Fault("is missing.", "findings", i, "higher")
            if bool(stated.columns) == bool(self.mean):
                problem = "has no meaning for a mean. Take it out." if self.mean else "is missing."
                raise Fault(problem, "findings", i, "columns")
            higher = tuple(row(r, "findings", i, "higher", j) for j, r in enumerate(stated.higher))
            lower = tuple(row(r, "findings", i, "lower", j) for j, r in enumerate(stated.lower))
            if {*higher} & {*lower}:
                raise Fault(SHARED_ROW, "findings", i, "lower")
            columns = coded(stated.columns, self.column in numeric, "findings", i, "columns")
            findings.append(replace(stated, columns=columns, higher=higher, lower=lower))
        return replace(self, column=column, findings=tuple(findings))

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
    """The coefficient of `predictor` (at `level`, if it is categorical) has this sign.

    A formula's `term` may take its place, with a level for each of its categorical factors.
    """

    sentence: Text
    predictor: Column = ""
    level: Written | None = None
    sign: Literal[1, -1] = 1
    role: Role = "headline"
    term: Text = ""
    levels: Row = ()

    def checked(self, info: Any) -> "ModelFinding":
        numeric = info.context["numeric"]
        if bool(self.term) == bool(self.predictor):
            raise Fault("must be given, or else `term`, but not both.", "predictor")
        if self.term:
            with _under("term"):
                term, *others = products(self.term)
            if others:
                raise Fault("must be one term. Write an interaction as a:b.", "term")
            if self.level is not None:
                raise Fault("goes with `predictor`. Give a term's codes as `levels`.", "level")
            if len(self.levels) != sum(factor.is_categorical(numeric) for factor in term):
                raise Fault("must list a code for each categorical part of `term`.", "levels")
            codes = iter(coded(self.levels, False, "levels"))
            levels: Any = tuple(next(codes) if f.is_categorical(numeric) else None for f in term)
            return replace(self, levels=levels)
        if self.levels or (self.predictor in numeric) != (self.level is None):
            raise Fault("must be given for a categorical predictor, and only for one.", "level")
        if self.level is None:
            return self
        return replace(self, level=coded([self.level], False, "level")[0])

    @property
    def column(self) -> list[tuple[Factor, Any]]:
        """Each factor, with its level, or None for a number."""
        if not self.term:
            return [(Factor((self.predictor,)), self.level)]
        return list(zip(products(self.term)[0], self.levels, strict=True))

    def recoded(self, key: str, recode: Recode) -> "ModelFinding":
        key += ".levels" if self.term else ".level"
        codes: Any = [c if c is None else recode(key, f.names[0], c) for f, c in self.column]
        return replace(self, levels=tuple(codes)) if self.term else replace(self, level=codes[0])


@dataclass(frozen=True)
class ModelSpec:
    """A regression. `positive` lists the outcome's codes that count as 1 in a logit or probit.

    Checking a `formula` fills `outcome` and `predictors` with its variables.
    """

    name: str
    outcome: Column = ""
    predictors: Annotated[Columns, Filled] = ()
    positive: Codes = ()
    kind: Literal["logit", "probit", "linear", "poisson", "ordered"] = "logit"
    where: Where = field(default_factory=dict)
    findings: tuple[Annotated[ModelFinding, AfterValidator(ModelFinding.checked)], ...] = ()
    formula: Text = ""
    robust: Annotated[bool, PlainValidator(_flag)] = False
    weights: Quantity = ""
    order: Codes = ()

    @property
    def is_plain(self) -> bool:
        """Whether the quick fits, which samples and the 2023 convention use, can take it."""
        special = self.formula or self.robust or self.weights
        return not special and self.kind in ("logit", "probit", "linear")

    @property
    def sides(self) -> tuple[Factor, list[Product]]:
        if self.formula:
            return parsed(self.formula)
        return Factor((self.outcome,)), [(Factor((name,)),) for name in self.predictors]

    @property
    def variables(self) -> set[str]:
        return {*self.sides[0].names, *self.predictors, *self.where, self.weights} - {""}

    def checked(self, info: Any) -> "ModelSpec":
        for key in ("outcome", "predictors"):
            if bool(self.formula) == bool(getattr(self, key)):
                problem = "is in the `formula`. Take it out." if self.formula else "is missing."
                raise Fault(problem, key)
        with _under("formula"):
            spec = self._from_formula(info) if self.formula else self
        outcome, kind, binary = spec.outcome, spec.kind, spec.kind in ("logit", "probit")
        numeric = outcome in info.context["numeric"]
        if outcome in spec.predictors and len(spec.sides[0].names) == 1:
            key = "formula" if spec.formula else "predictors"
            raise Fault(f"has the outcome, {outcome!r}, as a predictor. Take it out.", key)
        if kind in ("linear", "poisson") and not numeric:
            problem = f"of a {kind} model must be in `numeric`, and {outcome!r} is not."
            raise Fault(problem, "outcome")
        if binary != bool(spec.positive):
            problem = "is missing." if binary else "is for a logit or probit. Take it out."
            raise Fault(problem, "positive")
        order = coded(spec.order, numeric, "order")
        if order and (kind != "ordered" or len({*order}) < max(len(order), 2)):
            raise Fault("is for an ordered model, and lists two or more codes once each.", "order")
        for i, stated in enumerate(spec.findings):
            if stated.term and spec.is_plain:
                raise Fault("needs a `formula`. Use `predictor`.", "findings", i, "term")
            if not stated.term and stated.predictor not in spec.predictors:
                hint = suggestion(stated.predictor, spec.predictors)
                raise Fault(f"is not in `predictors`. {hint}", "findings", i, "predictor")
            if {*dict(stated.column)} not in map(set, spec.sides[1]):
                key = "term" if stated.term else "predictor"
                raise Fault("is not a term as the formula writes it.", "findings", i, key)
        return replace(spec, positive=coded(spec.positive, numeric, "positive"), order=order)

    def _from_formula(self, info: Any) -> "ModelSpec":
        (outcome, terms), known = self.sides, known_columns(info)
        factors = [factor for term in terms for factor in term]
        for factor in (outcome, *factors):
            for name in factor.names:
                if name not in known:
                    hint = suggestion(name, known)
                    raise Fault(f"uses {name!r}, which is not a variable. {hint}")
                if factor.text and name not in info.context["numeric"]:
                    raise Fault(f"does arithmetic on {name!r}, which is not in `numeric`.")
        if outcome.text and self.kind not in ("linear", "poisson"):
            raise Fault('has arithmetic as its outcome, so needs `kind = "linear"` or "poisson".')
        names = dict.fromkeys(name for factor in factors for name in factor.names)
        return replace(self, outcome=outcome.names[0], predictors=tuple(names))

    def recoded(self, key: str, recode: Recode) -> "ModelSpec":
        where = recoded_where(self.where, key, recode)
        positive = tuple(recode(f"{key}.positive", self.outcome, code) for code in self.positive)
        order = tuple(recode(f"{key}.order", self.outcome, code) for code in self.order)
        findings = tuple(
            f.recoded(f"{key}.findings[{i}]", recode) for i, f in enumerate(self.findings, 1)
        )
        return replace(self, where=where, positive=positive, order=order, findings=findings)
