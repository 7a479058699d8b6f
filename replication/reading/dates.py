"""A date is a numeric variable of days since 1970, written in its study's format."""

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.levels import encode
from replication.reading.quantities import NO_NUMBER

ISO = "%Y-%m-%d"
FORMATS = (
    *(ISO, f"{ISO} %H:%M:%S", f"{ISO}T%H:%M:%S", f"{ISO} %H:%M", "%Y/%m/%d", "%Y%m%d"),
    *("%d/%m/%Y", "%-d/%-m/%Y", "%m/%d/%Y", "%-m/%-d/%Y", "%d.%m.%Y", "%-d.%-m.%Y", "%d-%m-%Y"),
    *("%d%b%Y", "%d-%b-%Y", "%d %b %Y", "%-d %B %Y"),
)
"""Those that `starter` tries."""
DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64(0, "s")
LATEST_DAY = 99_999
"""A larger number is a date written without separators."""


def as_days(column: pd.Series, spelling: str, blank: list[str]) -> np.ndarray:
    """Cells in this format or in ISO's, stored dates, or the days themselves."""
    if column.dtype == float and not (column.abs() > LATEST_DAY).any():
        return column.to_numpy()
    positions, cells = encode(column, sort=False)
    text = as_text(cells)
    iso = text.where(text.str.match(r"\d{4}-\d\d-"))
    days = parsed(text, spelling)
    days = np.where(np.isnan(days), parsed(iso, "ISO8601"), days)
    failed = np.isnan(days) & text.notna() & ~text.str.fullmatch(NO_NUMBER) & ~text.isin(blank)
    if failed.any():
        record = failed.to_numpy()[positions].argmax() + 1
        raise InputError(
            f"{column.name!r} is in `[dates]`, but record {record:,} is not a date written as "
            f"{spelling}. Correct it, or list it under `[missing]`."
        )
    return days[positions]


def as_text(cells: pd.Index) -> pd.Series:
    return pd.Series(cells.astype(object)).astype(str).str.strip().str.removesuffix(".0")


def parsed(text: pd.Series, spelling: str) -> np.ndarray:
    moments = pd.to_datetime(text, format=spelling.replace("%-", "%"), errors="coerce", utc=True)
    return (moments.dt.tz_localize(None).to_numpy() - EPOCH) / DAY


def moments(days: pd.Series) -> pd.Series:
    return pd.to_datetime((days * 86_400).round(), unit="s")


def spelt(days: pd.Series, spelling: str) -> pd.Series:
    """`%-d` and `%-m` drop the leading zero, which Windows' own `strftime` cannot."""
    positions, levels = encode(days, sort=False)
    text = moments(pd.Series(levels)).dt.strftime(spelling.replace("%-", "~%"))
    return text.str.replace("~0?", "", regex=True).take(positions).set_axis(days.index)
