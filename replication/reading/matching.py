"""One column of a release in the original's terms, whether it holds codes or their labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import TypeAlias

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.categories import as_codes, cells_of, recode, spelling
from replication.reading.levels import encode
from replication.study.fields import Code, as_code

Labels: TypeAlias = Mapping[Code, str]
Names: TypeAlias = dict[float | str, list[Code]]
"""The original's codes that each name could mean."""

NO_ANSWER = (None, "NA", "<NA>", "nan", "NaN", ".")
SINGLE_PRECISION = 2.0**-23
NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]*)?([eE][+-]?[0-9]+)?")


def in_categories(
    column: pd.Series, original: pd.Series, own: Labels, labels: Labels
) -> pd.Categorical:
    """The original's categories, then any new ones. `own` labels are the release's.

    R stores a factor as 1, 2, ... with its codes as the labels, and either file may be one. So the
    release's labels decide if the original knows them all. If not, a cell or its label may name
    a code or a label, and the reading whose shares are nearest to the original's is taken.
    """
    positions, cells = cells_of(column)
    counts = np.bincount(positions, minlength=len(cells)) * cells.notna()
    categories = original.cat.categories
    known, allowed = {*categories}, {*categories, *labels, None}
    by_code = _names((code, code) for code in categories)
    by_label = _names(labels.items())
    code_first, label_first = by_label | by_code, by_code | by_label
    texts = [None if pd.isna(cell) else str(cell).strip() for cell in cells]
    codes = [t if t in known else c for t, c in zip(texts, as_codes(cells), strict=True)]

    def read(named: Labels, names: Names) -> list[list[Code | None]]:
        return [
            _meanings(named.get(code, code), code, names, known) if code is not None else [None]
            for code in codes
        ]

    def is_sure(reading: list[list[Code | None]]) -> bool:
        return all(len(m) == 1 and m[0] in allowed for m in compress(reading, counts))

    def distance(reading: list[list[Code | None]]) -> float:
        found = pd.Series(counts / len(column)).groupby([repr(m[0]) for m in reading]).sum()
        shares = original.value_counts(sort=False) / len(original)
        return found.sub(shares.set_axis([*map(repr, categories)]), fill_value=0).abs().sum()

    readings = [read(own, label_first), read(own, code_first)] if own else []
    # Cells are not labels throughout if one of them can only be a code.
    as_labels = (by_code.keys() - by_label.keys()).isdisjoint(
        map(_loosely, compress(codes, counts))
    )
    plain = [read({}, names) for names in (code_first, label_first)[: 1 + as_labels]]
    readings = [*filter(is_sure, readings)] or readings + plain
    alike = all(reading == readings[0] for reading in readings)
    chosen = readings[0] if alike else min(readings, key=distance)
    if any(len(meanings) > 1 for meanings in compress(chosen, counts)):
        raise InputError(
            f"{column.name!r} has a category that could be more than one of the original's. "
            "Write the release in the original's codes."
        )
    new = {meanings[0] for meanings in compress(chosen, counts)} - known - {None}
    levels = pd.Index([*categories, *sorted(new, key=str)]) if new else categories
    return recode(positions, [meanings[0] for meanings in chosen], levels)


def is_factor(column: pd.Series, own: Labels, labels: Labels) -> bool:
    """Whether a quantity is stored as R's factor is, with each number in a label."""
    if not own:
        return False
    codes = map(as_code, encode(column, sort=False).levels)
    names = [own.get(code, "") for code in codes if code is not None]
    numerals = [name for name in names if NUMBER.fullmatch(name)]
    return bool(numerals) and {*names} <= {*numerals, *labels.values()}


def without_labels(column: pd.Series, own: Labels, labels: Labels) -> pd.Series:
    """A quantity's cells, with the number for each that has, or is, one of `labels`."""
    if not own and (not labels or pd.api.types.is_any_real_numeric_dtype(column.dtype)):
        return column
    positions, cells = encode(column, sort=False)
    by_label, factor, values = _names(labels.items()), is_factor(column, own, labels), []
    for cell, code in zip(cells, map(as_code, cells), strict=True):
        name = cell if code is None else own.get(code, cell)
        is_word = code is not None and not NUMBER.fullmatch(str(name).strip())
        meant = by_label.get(_loosely(name), []) if is_word else []
        values.append(str(meant[0] if len(meant) == 1 else name if factor else cell))
    return pd.Series(pd.Categorical(values).take(positions), name=column.name)


def _names(pairs: Iterable[tuple[Code, Code]]) -> Names:
    names = defaultdict(list)
    for code, name in pairs:
        names[_loosely(name)].append(code)
    return dict(names)


def _meanings(name: Code, code: Code, names: Names, known: set[Code]) -> list[Code | None]:
    """What a cell could be. One that matches nothing is a new category, or a blank."""
    found = names.get(_loosely(name), [])
    if name in NO_ANSWER and name not in known and name == code:
        return [None]
    exact = [each for each in (name, as_code(name), code) if each in found]
    return [*(exact[:1] or found or [name])]


def _loosely(name: object) -> float | str:
    """Tools write `01` as `1`, `100000` as `1e+05`, `True` as `TRUE` or `1`, `5.1` as 5.0999999."""
    word = re.sub(r"(?<=^\d{4}-\d\d-\d\d)[ t]00:00:00$", "", spelling(name))
    if not NUMBER.fullmatch(word):
        return {"false": 0.0, "true": 1.0}.get(word, word)
    number = float(word)
    return float(np.float32(number)) if number % 1 > 0 else number


def in_full(values: np.ndarray, original: pd.Series) -> np.ndarray:
    """Restore the original's numbers where either file has been through single precision.

    Stata and some synthesisers keep seven digits, and a copied value would pass for a new one.
    """
    known = np.sort(original.dropna().unique())
    if not len(known):
        return values
    nearest = known[np.searchsorted(known[:-1] + np.diff(known) / 2, values)]
    alike = abs(values - nearest) <= SINGLE_PRECISION * abs(nearest)
    return np.where(alike, nearest, values)
