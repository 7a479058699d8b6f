"""A data file or frame becomes a people frame: the study's columns, as numbers and codes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from replication.reading import limits
from replication.reading.categories import as_codes, categories, in_order
from replication.reading.consistency import check_codes, check_relations, respelt_for
from replication.reading.files import Data, naming, read_raw
from replication.reading.identifiers import refuse_identifiers
from replication.reading.levels import encode
from replication.reading.matching import is_factor, without_labels
from replication.reading.study_file import load_study
from replication.study import Study


def read(data: Data, study: str | Path | Study) -> pd.DataFrame:
    """The study's variables from a file, zip, folder or frame.

    Numeric variables are floats, and the others are categories of codes. A blank is NaN in both.
    """
    return read_labelled(data, study)[0]


def read_labelled(data: Data, study: str | Path | Study) -> tuple[pd.DataFrame, Study]:
    """The people, and the study with a Stata or SPSS file's labels and missing codes added."""
    return read_in_order(data, study)[:2]


def read_in_order(data: Data, study: str | Path | Study) -> tuple[pd.DataFrame, Study, list[str]]:
    """Those, and the order that the columns came in."""
    as_written = study = load_study(study)
    with naming(data, "The data"):
        if isinstance(data, pd.DataFrame) and _in_shape(data, study):
            people, order = data, [*data]
        else:
            people, study = _shaped(data, study)
            people, order = people[list(study.columns)], [*people]
        # A file's own labels may be people's names, so they excuse no column.
        refuse_identifiers(people, respelt_for(people, as_written))
        study = respelt_for(people, study)
        check_relations(people, study)
        check_codes(people, study)
    return people, study, order


def add_derived(release: pd.DataFrame, original: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give a release the derived variables that it lacks, by the original's own mapping."""
    added = {}
    for name, parent in study.derived.items():
        if name not in release:
            known, wanted = encode(original[parent]), encode(release[parent])
            levels = original[name].cat.categories
            mapping = np.full(len(known.levels), -1, dtype=np.int16)
            np.maximum.at(mapping, known.codes, original[name].array.codes.astype(np.int16))
            places = known.levels.get_indexer(wanted.levels)
            codes = np.where(places < 0, -1, mapping[places])
            # What follows from a category that the original lacks is itself such a category.
            if parent not in study.numeric and (new := (places < 0) & wanted.levels.notna()).any():
                codes[new], levels = len(levels), pd.Index([*levels, f"Unknown {parent}"])
            added[name] = pd.Categorical.from_codes(codes[wanted.codes], levels)
    return release.assign(**added)[list(study.columns)]


def _shaped(data: Data, study: Study) -> tuple[pd.DataFrame, Study]:
    raw = read_raw(data, study)
    own = {name: {**study.labels.get(name, {}), **new} for name, new in raw.labels.items() if new}
    for name in study.numeric:
        if is_factor(raw.cells[name], raw.labels.get(name, {}), {}):
            raw.cells[name] = without_labels(raw.cells[name], raw.labels[name], {})
            del own[name]
    study = replace(
        study, labels={**study.labels, **own}, titles={**raw.titles, **study.titles}
    ).with_missing(raw.missing)
    columns = {
        name: raw.quantity(cells, study)
        if name in study.numeric
        else categories(cells, study.labels.get(name, {}))
        for name, cells in raw.cells.items()
    }
    return pd.DataFrame(columns, copy=False), study


def _in_shape(frame: pd.DataFrame, study: Study) -> bool:
    def is_coded(dtype: object) -> bool:
        if not isinstance(dtype, pd.CategoricalDtype) or dtype.ordered:
            return False
        levels = dtype.categories
        if len(levels) > limits.MOST_CATEGORIES:
            return False
        return [*map(repr, levels)] == [*map(repr, in_order(as_codes(levels)))]

    return (
        0 < len(frame) <= limits.MOST_RECORDS
        and tuple(frame.columns) == study.columns
        and frame.index.equals(pd.RangeIndex(len(frame)))
        and all(
            column.dtype == float and not np.isinf(column.to_numpy()).any()
            if name in study.numeric
            else is_coded(column.dtype)
            for name, column in frame.items()
        )
    )
