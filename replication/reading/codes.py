"""The one rule that turns a cell, whatever file or frame it came from, into a code."""

import re
from collections.abc import Iterable

import pandas as pd

from replication.reading.study import Code

PLAIN_INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:\.0+)?")


def as_code(cell: object) -> Code | None:
    """`7`, `7.0` and `" 7"` are the integer 7; `07`, `7.5` and `N` are text; a blank is None."""
    text = "" if pd.isna(cell) else str(cell).strip()
    integer = PLAIN_INTEGER.fullmatch(text)
    return int(integer[1]) if integer else text or None


def in_order(codes: Iterable[Code | None]) -> pd.Index:
    """The distinct codes as categories: integers first, then text."""
    return pd.Index(sorted({*codes} - {None}, key=lambda code: (isinstance(code, str), code)))
