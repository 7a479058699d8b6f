"""Give releases the types of the frame that they were made from."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from replication.reading.dates import LATEST_DAY, moments, spelt
from replication.reading.files import read_raw
from replication.reading.levels import encode
from replication.study import Study


def in_types_of(
    frame: pd.DataFrame,
    releases: list[pd.DataFrame],
    original: pd.DataFrame,
    protected: pd.DataFrame,
    study: Study,
) -> list[pd.DataFrame]:
    """`original` is the frame as it was read, and `protected` is what the synthesiser saw."""
    if frame is original:
        return releases
    typed: list[dict] = [{} for _ in releases]
    for name, given in read_raw(frame, study).cells.items():
        if name in study.dates:
            for columns, release in zip(typed, releases, strict=True):
                columns[name] = _dated(release[name], given, study.dates[name])
            continue
        plain = name in study.numeric and is_numeric_dtype(given.dtype)
        cells = {} if plain else _spellings(given, original[name], protected[name])
        for columns, release in zip(typed, releases, strict=True):
            values = release[name]
            columns[name] = _cast(values, given.dtype) if plain else _respelt(values, given, cells)
    return [pd.DataFrame(columns, copy=False) for columns in typed]


def _dated(days: pd.Series, given: pd.Series, spelling: str) -> pd.Series:
    kind = infer_dtype(given.dropna().astype(object))
    if kind == "date":
        return moments(days).dt.date
    if kind == "datetime":
        zone = getattr(given.dtype, "tz", None)
        return moments(days).dt.tz_localize("UTC" if zone else None).astype(given.dtype)
    if given.dtype == float and not (given.abs() > LATEST_DAY).any():
        return days
    text = spelt(days, spelling)
    return _cast(text.astype(float), given.dtype) if is_numeric_dtype(given.dtype) else text


def _spellings(given: pd.Series, read: pd.Series, protected: pd.Series) -> dict:
    """The commonest cell behind each code that may be released. A blank's code is None."""
    codes, levels = encode(read)
    pairs = pd.Series(pd.factorize(given)[0] * len(levels) + codes)
    first = pairs.drop_duplicates()
    rows = first.map(pairs.value_counts()).sort_values(kind="stable").index
    found = levels[codes[rows]]
    safe = found.isin(encode(protected).levels)
    return dict(zip(map(_key, found[safe]), given.iloc[rows[safe]], strict=True))


def _respelt(values: pd.Series, given: pd.Series, cells: dict) -> pd.Series:
    codes, levels = encode(values)
    text = infer_dtype(list(cells.values()) or given) == "string"
    written = pd.Series([cells.get(_key(v), _new(v, text)) for v in levels], dtype=object)
    dtype = given.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        kept = dtype.categories[dtype.categories.isin(written)]
        new = written[~written.isin(kept)].dropna().unique().tolist()
        order = [*kept, *new]
        dtype = pd.CategoricalDtype(
            sorted(order) if new and values.dtype == float and not text else order, dtype.ordered
        )
    elif not text and any(isinstance(cell, str) for cell in written):
        dtype = np.dtype(object)  # No column of numbers can hold the word for a pool.
    return _cast(written, dtype).take(codes).reset_index(drop=True)


def _key(code: object) -> object:
    return None if pd.isna(code) else code


def _new(code: object, text: bool) -> object:
    """A blank, a pool or a smoothed number that the frame never held."""
    if not isinstance(code, float) or np.isnan(code):
        return code
    if text:
        return np.format_float_positional(code, trim="-")
    return int(code) if code.is_integer() else code


def _cast(values: pd.Series, dtype: object) -> pd.Series:
    """Where a rare value was blanked, an integer or a boolean needs its nullable type."""
    if isinstance(dtype, np.dtype) and dtype.kind in "iub" and values.isna().any():
        dtype = pd.array(np.empty(0, dtype)).dtype
    return values.astype(dtype)
