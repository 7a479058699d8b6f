"""A data file or frame becomes a people frame: the study's columns, as numbers and codes."""

from pathlib import Path

import pandas as pd

from replication.reading.codes import as_code, in_order
from replication.reading.study import Study
from replication.reading.study_file import load_study


def read(data: str | Path | pd.DataFrame, study: str | Path | Study) -> pd.DataFrame:
    """The study's variables from a file or a frame."""
    return read_labelled(data, study)[0]


def read_labelled(
    data: str | Path | pd.DataFrame, study: str | Path | Study
) -> tuple[pd.DataFrame, Study]:
    """The people, and the study with the file's own labels and missing codes."""
    study = load_study(study)
    if not isinstance(data, pd.DataFrame):
        data = pd.read_csv(data, dtype="category", na_filter=False)
    return pd.DataFrame({n: _column(data[n], n in study.numeric) for n in study.columns}), study


def add_derived(release: pd.DataFrame, original: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give a release the derived variables that it lacks, by the original's own mapping."""
    added = {}
    for name, parent in study.derived.items():
        if name not in release:
            firsts = original[[parent, name]].drop_duplicates(parent)
            codes, levels = pd.factorize(release[parent], use_na_sentinel=False)
            found = pd.Index(firsts[parent]).get_indexer(levels)
            added[name] = firsts[name].array.take(found[codes], allow_fill=True)
    return release.assign(**added)[list(study.columns)]


def _column(column: pd.Series, numeric: bool) -> object:
    positions, cells = pd.factorize(column, use_na_sentinel=False)
    codes = [as_code(cell) for cell in cells]
    if numeric:
        return pd.Series(codes, dtype=float).to_numpy()[positions]
    categories = in_order(codes)
    return pd.Categorical.from_codes(categories.get_indexer(codes)[positions], categories)
