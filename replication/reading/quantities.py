"""The rules that turn a numeric variable's cells into numbers."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.levels import encode

NO_NUMBER = (
    r"(?i)|na|n/a|#n/a|#null!|#div/0!|#value!|#num!|#ref!|#name\?|<na>|nan|null|none|\.[a-z]?"
)
"""How R, pandas, spreadsheets and Stata write a missing number."""
DIGITS = 15


def numbers(column: pd.Series, blank: Collection[str] = (), semicolons: bool = False) -> np.ndarray:
    """A column as floats. Each convention for decimals must fit the whole column or none of it."""
    stored = getattr(column.dtype, "categories", column)
    if pd.api.types.is_any_real_numeric_dtype(stored.dtype):
        values = column.astype(float).to_numpy()
    else:
        values = _parsed(column, blank, semicolons)
    if np.isinf(values).any():
        raise InputError(f"{column.name!r} holds an infinite number. Make it blank, or finite.")
    return values


def decimals(values: np.ndarray) -> int:
    """The decimal places that the numbers were written with, perhaps in single precision."""
    most = DIGITS - int(np.log10(abs(values).max(initial=0) or 1)) - 1
    precision = precision_of(values)
    for places in range(most):
        if np.allclose(precision(values.round(places)), values, rtol=10.0**-DIGITS, atol=0):
            return places
    return most


def precision_of(values: np.ndarray) -> type:
    single = abs(values).max(initial=0) < 2**24 and (values.astype(np.float32) == values).all()
    return np.float32 if single else np.float64


def _parsed(column: pd.Series, blank: Collection[str], semicolons: bool) -> np.ndarray:
    positions, cells = encode(column, sort=False)
    text = pd.Series(cells.astype(str)).str.strip().str.replace("−", "-")
    text = text.mask(text.str.fullmatch(NO_NUMBER) | text.isin(blank))
    point, comma = _in_convention(text, ".", ","), _in_convention(text, ",", ".")
    failures = [text.notna().to_numpy() & np.isnan(values) for values in (point, comma)]
    if failures[0].any() and failures[1].any():
        record = min((failed[positions] for failed in failures), key=np.sum).argmax()
        raise InputError(
            f"{column.name!r} is in `numeric`, but record {record + 1:,} is not a number written "
            "like the others. Correct it, list words that mean no answer under `[missing]`, "
            "or take the variable out of `numeric`."
        )
    if failures[0].any() or failures[1].any():
        return (comma if failures[0].any() else point)[positions]
    # A point alone is a decimal point, except in the kind of file that uses decimal commas.
    in_doubt = semicolons or text.str.contains(",", regex=False).any()
    if in_doubt and not np.array_equal(point, comma, equal_nan=True):
        raise InputError(
            f"{column.name!r} has numbers like 1,234 or 1.234, whose mark could set off decimals "
            "or thousands. Save the file with commas between cells, decimal points "
            "and no thousands marks."
        )
    return point[positions]


def _in_convention(text: pd.Series, decimal: str, thousands: str) -> np.ndarray:
    """The numbers under one convention, and NaN for any cell that does not follow it."""
    gap = f"[{thousands} \u00a0\u202f]"
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+|[0-9]+)"
    number = rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    plain = text.where(text.str.fullmatch(number)).str.replace(gap, "", regex=True)
    return (
        plain.str.replace(decimal, ".").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    )
