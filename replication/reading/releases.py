"""Releases made elsewhere, put into the original's own categories."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.checks import refuse_stray_rows
from replication.reading.codes import as_code, distinct, numbers, recode, spelling
from replication.reading.files import Data, naming, read_raw
from replication.reading.people import add_derived
from replication.reading.study import Code, Study
from replication.reading.study_file import load_study

POOLED = "Pooled"
"""What `synthesise` writes for the rare categories. The original has no such answer."""
NO_ANSWER = ("NA", "<NA>", "nan", "NaN", ".", POOLED)
SINGLE_PRECISION = 2.0**-23
NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]*)?([eE][+-]?[0-9]+)?")


def read_releases(
    releases: Data | Iterable[Data], original: pd.DataFrame, study: str | Path | Study
) -> list[pd.DataFrame]:
    """Each file or frame with the original's columns and dtypes. Repeated releases are refused."""
    study = load_study(study)
    sources = [releases] if isinstance(releases, Data) else list(releases)
    if not sources:
        raise InputError("No release was given. Give at least one file or frame.")
    aligned = []
    seen: dict[tuple[int, int], int] = {}
    for number, source in enumerate(sources, 1):
        with naming(source, f"Release {number}"):
            aligned.append(_aligned(source, original, study))
            if len(sources) > 1 and seen.setdefault(_fingerprint(aligned[-1]), number) != number:
                raise InputError(
                    f"Release {number} has the same records as release "
                    f"{seen[_fingerprint(aligned[-1])]}. Duplicates would understate the variance "
                    "between draws, so give each release once."
                )
    return aligned


def unknown_shares(release: pd.DataFrame, original: pd.DataFrame) -> dict[str, float]:
    """The share of the release in categories that the original lacks, for variables with any."""
    shares = {}
    for name, column in release.select_dtypes("category").items():
        counts = column.value_counts()
        unknown = counts[~counts.index.isin(original[name].cat.categories)].sum()
        if unknown:
            shares[str(name)] = float(unknown / len(release))
    return shares


def _aligned(source: Data, original: pd.DataFrame, study: Study) -> pd.DataFrame:
    raw = read_raw(source, study, optional=study.derived)
    if not isinstance(source, pd.DataFrame):
        refuse_stray_rows(raw.cells)
    columns = {
        name: _in_full(
            numbers(cells, study.blank_words.get(name, ()), raw.semicolons), original[name]
        )
        if name in study.numeric
        else _in_categories(cells, original[name].cat.categories)
        for name, cells in raw.cells.items()
    }
    return add_derived(pd.DataFrame(columns, copy=False), original, study)


def _in_full(values: np.ndarray, original: pd.Series) -> np.ndarray:
    """Restore the original's numbers where either file has been through single precision.

    Stata and some synthesisers keep seven digits, and a copied value would pass for a new one.
    """
    known = np.sort(original.dropna().unique())
    if not len(known):
        return values
    nearest = known[np.searchsorted(known[:-1] + np.diff(known) / 2, values)]
    alike = abs(values - nearest) <= SINGLE_PRECISION * abs(nearest)
    return np.where(alike, nearest, values)


def _in_categories(column: pd.Series, categories: pd.Index) -> pd.Categorical:
    positions, cells = distinct(column)
    known, alike = {*categories, None}, defaultdict(list)
    for category in categories:
        alike[_loosely(category)].append(category)
    codes: list[Code | None] = []
    unknown = np.zeros(len(cells) + 1, dtype=bool)
    for place, code in enumerate(map(as_code, cells)):
        matches = (
            [code] if code in known else [None] if code in NO_ANSWER else alike[_loosely(code)]
        )
        unknown[place] = len(matches) != 1
        codes.append(None if unknown[place] else matches[0])
    if unknown.any() and (strangers := np.flatnonzero(unknown[positions])).size:
        raise InputError(
            f"{column.name!r} has a category that matches no single one of the original's, first "
            f"in record {strangers[0] + 1:,}. Write the release in the original's codes, "
            "or list the variable in `numeric` if it is a quantity."
        )
    return recode(positions, codes, categories)


def _loosely(code: Code | None) -> float | str:
    """Tools write `01` as `1`, `100000` as `1e+05`, `True` as `TRUE`, `5.1` as 5.0999999."""
    if not NUMBER.fullmatch(str(code)):
        return spelling(code)
    number = float(str(code))
    return float(np.float32(number)) if number % 1 > 0 else number


def _fingerprint(release: pd.DataFrame) -> tuple[int, int]:
    """The same for the same records in any order."""
    return len(release), int(pd.util.hash_pandas_object(release, index=False).to_numpy().sum())
