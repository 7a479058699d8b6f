"""Study files: TOML in, a checked `Study` out. Each error names the key that is at fault."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from replication.errors import InputError, suggestion
from replication.reading import limits
from replication.reading.codes import as_code
from replication.reading.published import COUNTS, FOLDER
from replication.reading.study import (
    Between,
    Code,
    Experiments,
    ModelFinding,
    ModelSpec,
    Study,
    TableFinding,
    TableSpec,
    Where,
)

FORMAT = 1
BUILT_IN = Path(__file__).parents[1] / "data" / "studies"
ROLES = ("headline", "supporting")
KINDS = {str: "text in quotes", int: "a whole number", list: "a [list]", dict: "a table"}

Spec = TypeVar("Spec", ModelSpec, TableSpec)


def load_study(study: str | Path | Study) -> Study:
    """A built-in study by its name, or a study file by its path."""
    if isinstance(study, Study):
        return study
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(study), Path(study))
    if not path.is_file():
        raise InputError(
            f"{str(study)!r} is neither a study file nor a built-in study. "
            + suggestion(str(study), built_in)
        )
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
        # Text copied from a web page has no-break spaces.
        return _study(_Entry(tomllib.loads(text.replace("\u00a0", " "))), path.stem)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def with_missing(study: Study, declared: Mapping[str, Iterable[Code]]) -> Study:
    """Add missing codes. A numeric variable cannot hold a word, so its words become blanks."""
    missing, blank_words = dict(study.missing), dict(study.blank_words)
    for name, codes in declared.items():
        for code in codes:
            if name in study.numeric and isinstance(code, str):
                if not re.fullmatch(r"-?[0-9]*\.?[0-9]+", code):
                    blank_words[name] = (*blank_words.get(name, ()), code)
                    continue
                code = float(code)
            missing[name] = tuple(dict.fromkeys((*missing.get(name, ()), code)))
    return replace(study, missing=missing, blank_words=blank_words)


@dataclass(frozen=True)
class _Entry:
    """A value in the file, with the key that leads to it. An absent value is None."""

    value: Any
    key: str = ""

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"`{self.key}` {problem}")

    def of(self, kind: type, default: Any = None) -> Any:
        if self.value is None:
            return self.refuse("is missing.") if default is None else default
        if type(self.value) is not kind:
            self.refuse(f"must be {KINDS[kind]}.")
        return self.value

    def __getitem__(self, key: str) -> "_Entry":
        return _Entry(self.of(dict, {}).get(key), f"{self.key}.{key}".lstrip("."))

    def keys(self, known: Collection[str], what: str = "key") -> list[str]:
        for key in self.of(dict, {}):
            if key not in known:
                self[key].refuse(f"is not a known {what}. {suggestion(key, known)}")
        return list(self.of(dict, {}))

    def each(self, required: bool = False) -> list["_Entry"]:
        if required and not self.of(list):
            self.refuse("is empty.")
        return [_Entry(item, f"{self.key}[{i}]") for i, item in enumerate(self.of(list, []), 1)]

    def choice(self, options: tuple[Any, ...]) -> Any:
        """One of the options, by default the first."""
        chosen = self.of(type(options[0]), options[0])
        if chosen not in options:
            self.refuse(f"cannot be {chosen!r}. {suggestion(str(chosen), filter(None, options))}")
        return chosen

    def name(self, known: Collection[str] | None) -> str:
        name = self.of(str).strip()
        if not name:
            self.refuse("is empty.")
        if known is not None and name not in known:
            self.refuse(f"is {name!r}, which is not in `variables`. {suggestion(name, known)}")
        return name

    def names(self, known: Collection[str] | None, required: bool = False) -> tuple[str, ...]:
        names = tuple(entry.name(known) for entry in self.each(required))
        self.refuse_repeats(names)
        return names

    def refuse_repeats(self, names: Iterable[str]) -> None:
        seen = set()
        for name in names:
            if name.casefold() in seen:
                self.refuse(f"has {name!r} twice.")
            seen.add(name.casefold())

    def code(self, numeric: bool = False) -> Code:
        if numeric:
            return self.number()
        code = as_code(self.value) if isinstance(self.value, str | int | float) else None
        return self.refuse("must be a code: a number, or text in quotes.") if code is None else code

    def codes(self, numeric: bool = False) -> tuple[Code, ...]:
        return tuple(dict.fromkeys(entry.code(numeric) for entry in self.each(required=True)))

    def number(self) -> float:
        if type(self.value) not in (int, float) or self.value != self.value:
            self.refuse("must be a number, without quotes.")
        return self.value


def _study(file: _Entry, default_title: str) -> Study:
    if file["format"].of(int, FORMAT) != FORMAT:
        file["format"].refuse(f"must be {FORMAT}. A later format needs a later `replication`.")
    file.keys(["format", *(key for key in Study.__annotations__ if key != "blank_words")])
    variables = file["variables"].names(None, required=True)
    derived = {name: file["derived"][name].name(variables) for name in file["derived"].of(dict, {})}
    _Entry(None, "derived` with `variables").refuse_repeats([*variables, *derived])
    limits.check_variables(len(variables) + len(derived))
    layouts = [path.name.removesuffix(COUNTS) for path in FOLDER.glob(f"*{COUNTS}")]
    study = Study(
        title=file["title"].of(str, "").strip() or default_title,
        variables=variables,
        numeric=file["numeric"].names(variables),
        derived=derived,
        layout=file["layout"].choice(("", *layouts)),
    )
    columns, titles, labels = study.columns, file["titles"], file["labels"]
    study = replace(
        study,
        keys=file["keys"].names(columns),
        targets=file["targets"].names(columns),
        titles={name: titles[name].name(None) for name in titles.keys(columns, "variable")},
        labels={name: _labels(labels[name]) for name in labels.keys(columns, "variable")},
    )
    for target in study.targets:
        if target in study.keys:
            file["targets"].refuse(f"has {target!r}, which is also in `keys`. Keep it in only one.")
    return replace(
        with_missing(study, _codes_by_variable(file["missing"], study)),
        experiments=_experiments(file["experiments"], study),
        models=_named(file["models"], [_model(entry, study) for entry in file["models"].each()]),
        tables=_named(file["tables"], [_table(entry, study) for entry in file["tables"].each()]),
    )


def _labels(entry: _Entry) -> dict[Code, str]:
    return {_Entry(code, entry.key).code(): entry[code].name(None) for code in entry.of(dict, {})}


def _codes_by_variable(entry: _Entry, study: Study) -> dict[str, tuple[Code, ...]]:
    return {name: entry[name].codes() for name in entry.keys(study.columns, "variable")}


def _experiments(entry: _Entry, study: Study) -> Experiments:
    entry.keys(Experiments.__annotations__)
    variables, blank = entry["variables"].names(study.columns), entry["blank"]
    blanked = blank.keys(variables or study.columns, "variable")
    for name in (*study.keys, *study.targets):
        if variables and name not in variables:
            entry["variables"].refuse(f"lacks {name!r}, which is a key or a target. Add it.")
    return Experiments(
        where=_where(entry["where"], study),
        variables=variables,
        blank={name: blank[name].codes(name in study.numeric) for name in blanked},
    )


def parse_where(conditions: dict[str, Any], study: Study) -> Where:
    """A `where` that is kept outside a study file."""
    return _where(_Entry(conditions, "where"), study)


def _where(entry: _Entry, study: Study) -> Where:
    return {
        name: _condition(entry[name], name in study.numeric)
        for name in entry.keys(study.columns, "variable")
    }


def _condition(entry: _Entry, numeric: bool) -> tuple[Code, ...] | Between:
    if not isinstance(entry.value, dict):
        return entry.codes(numeric)
    if not numeric:
        entry.refuse("is a range, but the variable is not in `numeric`. List its codes instead.")
    between = Between(**{end: entry[end].number() for end in entry.keys(["min", "max"])})
    if not entry.value or between.min > between.max:
        entry.refuse("needs a `min`, a `max`, or both with the smaller as `min`.")
    return between


def _model(entry: _Entry, study: Study) -> ModelSpec:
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
        where=_where(entry["where"], study),
        findings=tuple(_model_finding(f, predictors, study) for f in entry["findings"].each()),
    )


def _model_finding(entry: _Entry, predictors: tuple[str, ...], study: Study) -> ModelFinding:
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


def _table(entry: _Entry, study: Study) -> TableSpec:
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
        where=_where(entry["where"], study),
        findings=tuple(_table_finding(f, rows, column, study) for f in entry["findings"].each()),
    )


def _table_finding(entry: _Entry, rows: tuple[str, ...], column: str, study: Study) -> TableFinding:
    def row(item: _Entry) -> tuple[Code, ...]:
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


def _named(entry: _Entry, specs: list[Spec]) -> tuple[Spec, ...]:
    """Results are filed by name, so a second exhibit of one name gains a number."""
    seen: Counter[str] = Counter()
    named = []
    for spec in specs:
        seen[spec.name] += 1
        count = seen[spec.name]
        named.append(spec if count == 1 else replace(spec, name=f"{spec.name} ({count})"))
    entry.refuse_repeats(spec.name for spec in named)
    return tuple(named)
