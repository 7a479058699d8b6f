"""The kinds of value that a study file holds. Each is checked as pydantic reads it.

The `context` of a validation gathers the variables, which a file's later keys are held to.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Annotated, Any

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from replication.errors import suggestion

Code = int | float | str
"""A category as the file writes it: `7` and `7.0` are the integer 7; `07` and `N` stay text."""

PLAIN_INTEGER = re.compile(r"(-?(?:0|(?!0)\d{1,18}))(?:\.0+)?")
DOTTED = re.compile(r"-?[0-9]+\.[0-9]+")
EXPONENT = re.compile(r"-?\d(\.\d+)?[eE]\+[01]?\d")


class Fault(ValueError):
    """What is wrong with a value or, given `keys`, with a part of it."""

    def __init__(self, problem: str, *keys: str | int) -> None:
        super().__init__(problem)
        self.keys = keys


def as_code(cell: object) -> Code | None:
    """`7`, `7.0` and `7e+00` are the integer 7; `07`, `7.5` and `N` are text; a blank is None."""
    text = "" if pd.isna(cell) else unicodedata.normalize("NFC", str(cell)).strip("\0").strip()
    number = text.replace("−", "-")
    integer = PLAIN_INTEGER.fullmatch(str(float(number)) if EXPONENT.fullmatch(number) else number)
    return int(integer[1]) if integer else text or None


def coded(values: Iterable[Any], numeric: bool, *keys: str | int) -> tuple[Code, ...]:
    """The values of one variable: numbers if it is numeric, and otherwise codes."""
    for value in values:
        if numeric and (type(value) not in (int, float) or value != value):
            raise Fault("must be a number, without quotes.", *keys)
        if not isinstance(value, Code) or as_code(value) is None:
            raise Fault("must be a code: a number, or text in quotes.", *keys)
    return tuple(value if numeric else _named(value) for value in values)


def _named(value: Code) -> Any:
    """Only the data can tell whether `"250.00"` is 250, so until they are read it stays text."""
    return value if isinstance(value, str) and DOTTED.fullmatch(value) else as_code(value)


def once_each(names: Collection[str]) -> Collection[str]:
    folded = [name.casefold() for name in names]
    for place, name in enumerate(names):
        if folded.index(folded[place]) < place:
            raise Fault(f"has {name!r} twice.")
    return names


def noted(kind: str) -> AfterValidator:
    """Add a list's names to the context: as "variables", "derived" or "numeric"."""

    def note(names: Any, info: Any) -> Any:
        info.context[kind].extend(names)
        once_each([*info.context["variables"], *info.context["derived"]])
        once_each(info.context["numeric"])
        return names

    return AfterValidator(note)


def _synthesised(name: str, info: Any) -> str:
    return _among(name, info.context["variables"])


def _column(name: str, info: Any) -> str:
    return _among(name, known_columns(info))


def _keyed_by_column(table: dict[str, Any], info: Any) -> dict[str, Any]:
    for name in table:
        if name not in known_columns(info):
            raise Fault(f"is not a known variable. {suggestion(name, known_columns(info))}", name)
    return table


def _among(name: str, known: list[str]) -> str:
    if name not in known:
        raise Fault(f"is {name!r}, which is not in `variables`. {suggestion(name, known)}")
    return name


def known_columns(info: Any) -> list[str]:
    return [name for kind in ("variables", "derived") for name in info.context[kind]]


Filled = Field(min_length=1)
Text = Annotated[str, Filled]
Variable = Annotated[Text, AfterValidator(_synthesised)]
Column = Annotated[Text, AfterValidator(_column)]
Columns = Annotated[tuple[Column, ...], AfterValidator(once_each)]
ByColumn = AfterValidator(_keyed_by_column)
Number = Annotated[float, PlainValidator(lambda value: coded([value], True)[0])]
Written = Annotated[Code, PlainValidator(lambda value: value)]
"""A code as it is written. `coded` checks it, once its variable is known."""
Codes = Annotated[tuple[Written, ...], Filled]
Row = Annotated[tuple[Written, ...], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Category = Annotated[Code, PlainValidator(lambda value: coded([value], False)[0])]
