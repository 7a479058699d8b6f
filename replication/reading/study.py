"""What a study says about its data: the variables, and the analyses that judge a release."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

Code = int | float | str
"""A category as the file writes it: `7` and `7.0` are the integer 7; `07` and `N` stay text."""

SMALLEST_SHOWN = 10
"""Cells and categories with fewer original records are scored, but never shown or written."""

BLANK_LABEL = "Not applicable"


@dataclass(frozen=True)
class Between:
    """An inclusive range of a numeric variable."""

    min: float = -np.inf
    max: float = np.inf


Where = Mapping[str, tuple[Code, ...] | Between]


@dataclass(frozen=True)
class TableFinding:
    """The share in `columns` is higher among the `higher` rows than among the `lower` ones.

    A row is one code for each of the table's row variables. No `lower` means all other rows.
    """

    sentence: str
    columns: tuple[Code, ...]
    higher: tuple[tuple[Code, ...], ...]
    lower: tuple[tuple[Code, ...], ...] = ()
    role: Literal["headline", "supporting"] = "headline"


@dataclass(frozen=True)
class ModelFinding:
    """The coefficient of `predictor` (at `level`, if it is categorical) has this sign."""

    sentence: str
    predictor: str
    level: Code | None = None
    sign: Literal[1, -1] = 1
    role: Literal["headline", "supporting"] = "headline"


@dataclass(frozen=True)
class TableSpec:
    """The percentage in each category of `column`, within each combination of `rows`."""

    name: str
    rows: tuple[str, ...]
    column: str
    where: Where = field(default_factory=dict)
    findings: tuple[TableFinding, ...] = ()


@dataclass(frozen=True)
class ModelSpec:
    """A regression. `positive` lists the outcome's codes that count as 1; linear has none."""

    name: str
    outcome: str
    predictors: tuple[str, ...]
    positive: tuple[Code, ...] = ()
    kind: Literal["logit", "probit", "linear"] = "logit"
    where: Where = field(default_factory=dict)
    findings: tuple[ModelFinding, ...] = ()


@dataclass(frozen=True)
class Experiments:
    """The population of experiments A, B and B2. Codes under `blank` count as missing there."""

    where: Where = field(default_factory=dict)
    variables: tuple[str, ...] = ()
    blank: Mapping[str, tuple[Code, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """A parsed study file. `book/guide/study-file.md` describes each key."""

    title: str
    variables: tuple[str, ...]
    numeric: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    models: tuple[ModelSpec, ...] = ()
    tables: tuple[TableSpec, ...] = ()
    derived: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, tuple[Code, ...]] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, Mapping[Code, str]] = field(default_factory=dict)
    experiments: Experiments = field(default_factory=Experiments)
    layout: str = ""
    blank_words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Missing codes of numeric variables that are not numbers. They are read as blanks."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The synthesised variables in order, then those derived from them."""
        return (*self.variables, *self.derived)

    @property
    def key_sets(self) -> tuple[tuple[str, ...], ...]:
        """TCAP's key sets: the first 3, 4, ... keys, or all of them if there are fewer."""
        sizes = range(min(3, len(self.keys)), len(self.keys) + 1)
        return tuple(self.keys[:size] for size in sizes if size)

    def title_of(self, variable: str) -> str:
        return self.titles.get(variable, variable)

    def label(self, variable: str, code: Code | None) -> str:
        """What a reader sees for a code. Two codes may share a label, so never group by this."""
        if code is None or pd.isna(code):
            return BLANK_LABEL
        plain = int(code) if isinstance(code, float) and code.is_integer() else code
        return self.labels.get(variable, {}).get(plain, str(plain))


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


def experiment_population(people: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, Study]:
    """The 2023 paper's "original population", and the study narrowed to its variables."""
    design = study.experiments
    variables = design.variables or study.variables
    derived = {name: parent for name, parent in study.derived.items() if not design.variables}
    population = people.loc[select(people, design.where), [*variables, *derived]]
    for variable, codes in design.blank.items():
        population[variable] = population[variable].mask(population[variable].isin(codes))
    for variable in population.select_dtypes("category"):
        population[variable] = population[variable].cat.remove_unused_categories()
    narrowed = replace(
        study,
        variables=variables,
        numeric=tuple(name for name in study.numeric if name in variables),
        derived=derived,
        tables=tuple(t for t in study.tables if {*t.rows, t.column, *t.where} <= {*population}),
        models=tuple(
            m for m in study.models if {m.outcome, *m.predictors, *m.where} <= {*population}
        ),
        experiments=Experiments(),
    )
    return population.reset_index(drop=True), narrowed
