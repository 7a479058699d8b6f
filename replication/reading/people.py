"""A data file or frame becomes a people frame: the study's columns, as numbers and codes."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading import checks, limits
from replication.reading.codes import as_codes, distinct, in_order, numbers, recode, spelling
from replication.reading.coding import encode
from replication.reading.files import Data, naming, read_raw
from replication.reading.matching import is_factor, without_labels
from replication.reading.study_file import load_study
from replication.study import Study
from replication.study.fields import Code

FORMATTED = re.compile(r"\(\d+\)|\d+-|-?[1-9]\d{0,2}([,.\s]\d{3})+")


def read(data: Data, study: str | Path | Study) -> pd.DataFrame:
    """The study's variables from a file, zip, folder or frame.

    Numeric variables are floats, and the others are categories of codes. A blank is NaN in both.
    """
    return read_labelled(data, study)[0]


def read_labelled(data: Data, study: str | Path | Study) -> tuple[pd.DataFrame, Study]:
    """The people, and the study with a Stata or SPSS file's own labels and missing codes added."""
    as_written = study = load_study(study)
    with naming(data, "The data"):
        if isinstance(data, pd.DataFrame) and _in_shape(data, study):
            people = data
        else:
            people, study = _shaped(data, study)
        # A file's own labels may be people's names, so they excuse no column.
        checks.refuse_identifiers(people, as_written)
        checks.check_derived(people, study)
        checks.check_codes(people, study)
    return people, study


def add_derived(release: pd.DataFrame, original: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Give a release the derived variables that it lacks, by the original's own mapping."""
    added = {}
    for name, parent in study.derived.items():
        if name not in release:
            known, wanted = encode(original[parent]), encode(release[parent])
            levels = original[name].cat.categories
            mapping = np.full(len(known.levels), -1, dtype=np.int16)
            mapping[known.codes] = original[name].array.codes
            places = known.levels.get_indexer(wanted.levels)
            codes = np.where(places < 0, -1, mapping[places])
            # What follows from a category that the original lacks is itself such a category.
            if parent not in study.numeric and (new := (places < 0) & wanted.levels.notna()).any():
                codes[new], levels = len(levels), pd.Index([*levels, f"Unknown {parent}"])
            added[name] = pd.Categorical.from_codes(codes[wanted.codes], levels)
    return release.assign(**added)[list(study.columns)]


def categories(column: pd.Series, labelled: Collection[Code] = ()) -> pd.Categorical:
    """A column as codes. Only its distinct cells are cleaned, so the cost is not per record."""
    positions, cells = distinct(column)
    limits.check_categories(column.name, len(cells) // 2)
    codes = _respelt(column, as_codes(cells), labelled)
    levels = in_order(codes)
    texts = [c for c in levels if isinstance(c, str) and c not in labelled and re.search(r"\d", c)]
    if texts and isinstance(levels[0], int | np.integer) and all(map(FORMATTED.fullmatch, texts)):
        raise InputError(
            f"{column.name!r} mixes plain codes with formatted numbers like (9), 9- or 1,000. "
            "Write them plainly, list the variable in `numeric`, or give them `[labels]`."
        )
    limits.check_categories(column.name, len(levels))
    return recode(positions, codes, levels)


def _shaped(data: Data, study: Study) -> tuple[pd.DataFrame, Study]:
    raw = read_raw(data, study)
    if not isinstance(data, pd.DataFrame):
        checks.refuse_stray_rows(raw.cells)
    own = {name: {**study.labels.get(name, {}), **new} for name, new in raw.labels.items() if new}
    for name in study.numeric:
        if is_factor(raw.cells[name], raw.labels.get(name, {}), {}):
            raw.cells[name] = without_labels(raw.cells[name], raw.labels[name], {})
            del own[name]
    study = replace(study, labels={**study.labels, **own}).with_missing(raw.missing)
    columns = {
        name: numbers(cells, study.blank_words(name), raw.semicolons)
        if name in study.numeric
        else categories(cells, study.labels.get(name, {}))
        for name, cells in raw.cells.items()
    }
    return pd.DataFrame(columns, copy=False), study


def _respelt(
    column: pd.Series, codes: list[Code | None], labelled: Collection[Code]
) -> list[Code | None]:
    """`Wales` and `wales` become the commoner of the two. Codes `a` and `A` may truly differ."""
    words = {code: spelling(code) for code in codes if isinstance(code, str)}
    if len({*words.values()}) == len(words):
        return codes
    counts: Counter[Code | None] = Counter()
    for code, count in zip(
        codes, np.bincount(distinct(column)[0].astype(int) + 1)[1:], strict=False
    ):
        counts[code] += count
    usual: dict[str, str] = {}
    for code in sorted(words, key=lambda code: (code not in labelled, -counts[code], code)):
        word = words[code]
        if usual.setdefault(word, code) == code or code in labelled:
            continue
        if len(word) < 2 or any(letter.isdigit() for letter in word):
            raise InputError(
                f"{column.name!r} has codes that differ only in letter case or a full stop. "
                "Write them one way or, if they do differ, give each its own entry in `[labels]`."
            )
    return [usual[words[c]] if isinstance(c, str) and c not in labelled else c for c in codes]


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
