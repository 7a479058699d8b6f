"""What a study says about its data: the variables, and the analyses that judge a release."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, ConfigDict, with_config

from replication.study.analyses import (
    ModelFinding,
    ModelSpec,
    Recode,
    TableFinding,
    TableSpec,
    Where,
    recoded_where,
    select,
)
from replication.study.expressions import expression, on_variables
from replication.study.fields import (
    ByColumn,
    Category,
    Code,
    Codes,
    Columns,
    Fault,
    Filled,
    Text,
    Variable,
    coded,
    noted,
)

SMALLEST_SHOWN = 10
"""Cells and categories with fewer original records are scored, but never shown or written."""
POOLED = "Pooled"
"""What `synthesise` writes for the rare categories. The original has no such answer."""
BLANK_LABEL = "Not applicable"
NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+")

Nameless = BeforeValidator(lambda spec: {"name": ""} | spec if isinstance(spec, dict) else spec)


@dataclass(frozen=True)
class Experiments:
    """The population of experiments A, B and B2. Codes under `blank` count as missing there."""

    where: Where = field(default_factory=dict)
    variables: Columns = ()
    blank: Annotated[Mapping[str, Codes], ByColumn] = field(default_factory=dict)


@with_config(ConfigDict(extra="forbid", str_strip_whitespace=True))
@dataclass(frozen=True)
class Study:
    """A parsed study file. `book/guide/study-file.md` describes each key."""

    title: str
    variables: Annotated[tuple[Text, ...], Filled, noted("variables")]
    numeric: Annotated[tuple[Variable, ...], noted("numeric")] = ()
    derived: Annotated[Mapping[str, Variable], noted("derived")] = field(default_factory=dict)
    keys: Columns = ()
    targets: Columns = ()
    models: tuple[Annotated[ModelSpec, Nameless, AfterValidator(ModelSpec.checked)], ...] = ()
    tables: tuple[Annotated[TableSpec, Nameless, AfterValidator(TableSpec.checked)], ...] = ()
    missing: Annotated[Mapping[str, Annotated[tuple[Category, ...], Filled]], ByColumn] = field(
        default_factory=dict
    )
    titles: Annotated[Mapping[str, Text], ByColumn] = field(default_factory=dict)
    labels: Annotated[Mapping[str, Mapping[Category, Text]], ByColumn] = field(default_factory=dict)
    experiments: Experiments = field(default_factory=Experiments)
    layout: Literal["", "sar1991"] = ""
    computed: Mapping[str, Text] = field(default_factory=dict)
    rules: tuple[Text, ...] = ()
    dates: Mapping[str, Text] = field(default_factory=dict)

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

    def blank_words(self, variable: str) -> list[str]:
        """A numeric variable's missing codes that are not numbers. They are read as blanks."""
        return [code for code in self.missing.get(variable, ()) if isinstance(code, str)]

    def with_missing(self, declared: Mapping[str, Iterable[Code]]) -> "Study":
        """With more missing codes."""
        missing = dict(self.missing)
        for name, codes in declared.items():
            merged = [*missing.get(name, ()), *codes]
            if name in self.numeric:
                merged = [
                    float(c) if isinstance(c, str) and NUMBER.fullmatch(c) else c for c in merged
                ]
            missing[name] = tuple(dict.fromkeys(merged))
        return replace(self, missing=missing)

    def recoded(self, recode: Recode) -> "Study":
        """With each code that selects records passed through `recode`."""
        where = recoded_where(self.experiments.where, "experiments", recode)
        return replace(
            self,
            experiments=replace(self.experiments, where=where),
            models=tuple(m.recoded(f"models[{i}]", recode) for i, m in enumerate(self.models, 1)),
            tables=tuple(t.recoded(f"tables[{i}]", recode) for i, t in enumerate(self.tables, 1)),
        )

    def checked(self) -> "Study":
        """The checks that span a file's keys. Each analysis gets a name of its own."""
        self._check_relations()
        design = self.experiments
        for name in (*self.keys, *self.targets):
            if name in self.keys and name in self.targets:
                raise Fault(f"has {name!r}, which is also in `keys`. Keep it in one.", "targets")
            if design.variables and name not in design.variables:
                problem = f"lacks {name!r}, which is a key or a target. Add it."
                raise Fault(problem, "experiments", "variables")
        blank = {}
        for name, codes in design.blank.items():
            if design.variables and name not in design.variables:
                raise Fault("is not in `experiments.variables`.", "experiments", "blank", name)
            blank[name] = coded(codes, name in self.numeric, "experiments", "blank", name)
        seen: Counter[str] = Counter()

        def named(spec: Any) -> Any:
            name = spec.name or self.describe(spec)
            seen[name] += 1
            return replace(spec, name=name if seen[name] == 1 else f"{name} ({seen[name]})")

        models, tables = (tuple(map(named, specs)) for specs in (self.models, self.tables))
        study = replace(
            self, models=models, tables=tables, experiments=replace(design, blank=blank)
        )
        return study.with_missing(self.missing)

    def _check_relations(self) -> None:
        """A computed value may use those above it."""
        known = [name for name in self.variables if name not in self.computed]
        stated: list[tuple[Any, Any, str]] = [("computed", *it) for it in self.computed.items()]
        stated += [("rules", *it) for it in enumerate(self.rules)]
        for part, key, text in stated:
            try:
                if on_variables(text, known).is_condition != (part == "rules"):
                    raise Fault(f"must be a {'comparison' if part == 'rules' else 'number'}.")
            except Fault as fault:
                raise Fault(str(fault), part, key) from None
            known += [key] * (part == "computed")
        for name, parent in self.derived.items():
            if parent in self.computed:
                problem = f"is {parent!r}, which is computed. Move it to `variables`."
                raise Fault(problem, "derived", name)
        for name, spelling in self.dates.items():
            if "%Y" not in spelling or re.search("%(?!-[dm]|[YmdbBHMS])|~", spelling):
                raise Fault('must be a format with a full year, such as "%d/%m/%Y".', "dates", name)

    def describe(self, spec: ModelSpec | TableSpec) -> str:
        if isinstance(spec, ModelSpec):
            return f"{spec.kind.title()} model of {self.title_of(spec.outcome)}"
        subject = "Mean of " * bool(spec.mean) + self.title_of(spec.column)
        return f"{subject} by {' and '.join(map(self.title_of, spec.rows))}"


KEYS = {
    "": ["format", *Study.__annotations__],
    "experiments": Experiments.__annotations__,
    "models": ModelSpec.__annotations__,
    "models.findings": ModelFinding.__annotations__,
    "tables": TableSpec.__annotations__,
    "tables.findings": TableFinding.__annotations__,
}
"""What each part of a file may hold."""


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
        tables=tuple(t for t in study.tables if t.variables <= {*population}),
        models=tuple(m for m in study.models if m.variables <= {*population}),
        experiments=Experiments(),
        computed={
            n: t for n, t in study.computed.items() if {n, *expression(t).names} <= {*variables}
        },
        rules=tuple(rule for rule in study.rules if {*expression(rule).names} <= {*variables}),
    )
    return population.reset_index(drop=True), narrowed
