"""Releases made elsewhere, put into the original's own categories."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.consistency import respelt_for
from replication.reading.files import Data, naming, read_raw
from replication.reading.matching import in_categories, in_full, without_labels
from replication.reading.people import add_derived
from replication.reading.study_file import load_study
from replication.study import POOLED, SMALLEST_SHOWN, Study

MOST_UNKNOWN = 0.2
"""A greater share of a variable in categories that the original lacks suggests another coding."""


def read_releases(
    releases: Data | Iterable[Data], original: pd.DataFrame, study: str | Path | Study
) -> list[pd.DataFrame]:
    """Each file or frame with the original's columns and categories, and then any that are new.

    Repeated releases are refused.
    """
    study = respelt_for(original, load_study(study))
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


def read_holdout(holdout: Data, original: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Real people from outside the original, put into its categories as a release is."""
    with naming(holdout, "The holdout"):
        return _aligned(holdout, original, study)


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
    columns = {}
    for name, cells in raw.cells.items():
        labels = raw.labels.get(name, {}), study.labels.get(name, {})
        if name in study.numeric:
            values = raw.quantity(without_labels(cells, *labels), study)
            columns[name] = in_full(values, original[name])
        else:
            columns[name] = in_categories(cells, original[name], *labels)
    release = pd.DataFrame(columns, copy=False)
    _refuse_empty_columns(release, original)
    for name, share in unknown_shares(release, original).items():
        _refuse_another_coding(release[name], original[name], share)
    return add_derived(release, original, study)


def _refuse_empty_columns(release: pd.DataFrame, original: pd.DataFrame) -> None:
    """A variable with hardly any answers may be empty by chance, or to protect them."""
    scale = min(1, len(release) / len(original))
    empty = [
        repr(name)
        for name, column in release.items()
        if not column.count() and original[name].count() * scale >= SMALLEST_SHOWN
    ]
    if empty:
        raise InputError(
            f"Every record is blank in {', '.join(empty)}, unlike the original's. "
            "The values may have been lost in saving, so write the release again."
        )


def _refuse_another_coding(column: pd.Series, original: pd.Series, share: float) -> None:
    """One new word may stand for all the rare categories, however many records they hold."""
    counts, found = original.value_counts(), column.value_counts()
    new = found.index.difference(counts.index, sort=False)
    rare = counts[counts < SMALLEST_SHOWN].sum() / len(original) if len(new) == 1 else 0
    # Codes that start from 0 in place of 1 may leave few unknown, but the top code then vanishes.
    displaced = counts.max() > len(original) / 2 and not found[counts.idxmax()]
    if [*new] != [POOLED] and (share > rare + MOST_UNKNOWN or displaced):
        raise InputError(
            f"{column.name!r} seems to be in another coding: {share:.0%} of its records, first "
            f"record {np.argmax(column.isin(new)) + 1:,}, are in categories that the original "
            "lacks. Write the release in the original's codes, give those their `[labels]`, "
            "or list the variable in `numeric` if it is a quantity."
        )


def _fingerprint(release: pd.DataFrame) -> tuple[int, int]:
    """The same for the same records in any order."""
    return len(release), int(pd.util.hash_pandas_object(release, index=False).to_numpy().sum())
