"""The rules that turn cells, whatever file or frame they came from, into codes and numbers."""

import re
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.study.fields import Code, as_code

DOTTED = re.compile(r"-?[0-9]+\.[0-9]+")
NO_NUMBER = (
    r"(?i)|na|n/a|#n/a|#null!|#div/0!|#value!|#num!|#ref!|#name\?|<na>|nan|null|none|\.[a-z]?"
)
"""How R, pandas, spreadsheets and Stata write a missing number."""


def as_codes(cells: Collection[object]) -> list[Code | None]:
    """A column's distinct cells. Where it tells `250.0` from `250.00`, both stay as written."""
    texts = [str(cell).strip() for cell in cells]
    dotted = {*filter(DOTTED.fullmatch, texts)}
    values = {*map(float, dotted)}
    whole = {str(int(value)) for value in values if value.is_integer()}
    beside_plain = len(whole) < len(values) and not whole.isdisjoint(texts)
    apart = dotted if len(values) < len(dotted) or beside_plain else ()
    return [t if t in apart else as_code(cell) for t, cell in zip(texts, cells, strict=True)]


def in_order(codes: Iterable[Code | None]) -> pd.Index:
    """The distinct codes as categories: integers first, then text."""
    return pd.Index(sorted({*codes} - {None}, key=lambda code: (isinstance(code, str), code)))


def spelling(code: object) -> str:
    """What is left of a word without its letter case, letter width and final full stop."""
    return " ".join(unicodedata.normalize("NFKC", str(code)).casefold().split()).removesuffix(".")


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each record's position among the column's cells, and those cells. A null's is -1."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories
    try:
        return pd.factorize(column)
    except (TypeError, NotImplementedError):
        raise InputError(f"{column.name!r} holds lists. Give each record one value.") from None


def recode(positions: np.ndarray, codes: list[Code | None], categories: pd.Index) -> pd.Categorical:
    """The column whose cell at each position stands for that one of `codes`."""
    place = {code: i for i, code in enumerate(categories)}
    lookup = np.array([*(place.get(code, -1) for code in codes), -1], dtype=np.int16)
    return pd.Categorical.from_codes(lookup[positions], categories, validate=False)


def numbers(column: pd.Series, blank: Collection[str] = (), semicolons: bool = False) -> np.ndarray:
    """A column as floats. Each convention for decimals must fit the whole column or none of it."""
    if pd.api.types.is_any_real_numeric_dtype(column.dtype):
        values = column.to_numpy(float, na_value=np.nan)
    else:
        positions, cells = distinct(column)
        values = np.append(_parsed(column.name, positions, cells, blank, semicolons), np.nan)
        values = values[positions]
    if np.isinf(values).any():
        raise InputError(f"{column.name!r} holds an infinite number. Make it blank, or finite.")
    return values


def _parsed(
    name: object, positions: np.ndarray, cells: pd.Index, blank: Collection[str], semicolons: bool
) -> np.ndarray:
    if pd.api.types.is_any_real_numeric_dtype(cells.dtype):
        return cells.to_numpy(float)
    text = pd.Series(cells.astype(str)).str.strip().str.replace("−", "-")
    text = text.mask(text.str.fullmatch(NO_NUMBER) | text.isin(blank))
    point, comma = _in_convention(text, ".", ","), _in_convention(text, ",", ".")
    failures = [text.notna().to_numpy() & np.isnan(values) for values in (point, comma)]
    if failures[0].any() and failures[1].any():
        record = min(
            (np.append(failed, False)[positions] for failed in failures), key=np.sum
        ).argmax()
        raise InputError(
            f"{name!r} is in `numeric`, but record {record + 1:,} is not a number written like the "
            "others. Correct it, list words that mean no answer under `[missing]`, "
            "or take the variable out of `numeric`."
        )
    if failures[0].any() or failures[1].any():
        return comma if failures[0].any() else point
    # A point alone is a decimal point, except in the kind of file that uses decimal commas.
    in_doubt = semicolons or text.str.contains(",", regex=False).any()
    if in_doubt and not np.array_equal(point, comma, equal_nan=True):
        raise InputError(
            f"{name!r} has numbers like 1,234 or 1.234, whose mark could set off decimals or "
            "thousands. Save the file with commas between cells, decimal points "
            "and no thousands marks."
        )
    return point


def _in_convention(text: pd.Series, decimal: str, thousands: str) -> np.ndarray:
    """The numbers under one convention, and NaN for any cell that does not follow it."""
    gap = f"[{thousands} \u00a0\u202f]"
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+|[0-9]+)"
    number = rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    plain = text.where(text.str.fullmatch(number)).str.replace(gap, "", regex=True)
    return (
        plain.str.replace(decimal, ".").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    )
