"""Write SPSS, Stata and Parquet files, with their titles, labels and missing codes."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from replication.errors import InputError
from replication.reading.formats import CODEBOOK
from replication.reading.levels import compact
from replication.study import POOLED, Study

DOTTED = re.compile(r"\.[a-z]")
"""Stata's missing values."""


class Entry(NamedTuple):
    """One variable, as a format is to hold it."""

    cells: pd.Series
    title: str | None
    labels: Mapping[Any, str]
    missing: list[Any]

    def recoded(self, new: Mapping[Any, Any]) -> "Entry":
        cells = self.cells.cat.rename_categories(new) if new else self.cells
        labels = {new.get(code, code): label for code, label in self.labels.items()}
        return Entry(cells, self.title, labels, [new.get(code, code) for code in self.missing])


def write_labelled(people: pd.DataFrame, path: Path, study: Study) -> None:
    kind = path.suffix.lower()
    entries = {str(name): _entry(people[name], study, kind) for name in people}
    if kind == ".parquet":
        from pyarrow import parquet

        table = pa.table({name: as_arrow(entry.cells) for name, entry in entries.items()})
        codebook = {
            name: {"title": title, "labels": [*labels.items()], "missing": missing}
            for name, (_, title, labels, missing) in entries.items()
        }
        parquet.write_table(table.replace_schema_metadata({CODEBOOK: json.dumps(codebook)}), path)
        return
    import pyreadstat

    fit = _for_spss if kind == ".sav" else _for_stata
    stored = {re.sub(r"\W", "_", name): fit(it) for name, it in entries.items()}
    frame = pd.DataFrame({name: it.cells for name, it in stored.items()})
    missing = {name: it.missing for name, it in stored.items() if it.missing}
    labelling: dict[str, Any] = {
        "column_labels": [it.title for it in stored.values()],
        "variable_value_labels": {name: it.labels for name, it in stored.items() if it.labels},
    }
    try:
        if len(stored) < len(entries):
            raise pyreadstat.PyreadstatError
        if kind == ".sav":
            pyreadstat.write_sav(
                frame, path, row_compress=True, missing_ranges=missing, **labelling
            )
        else:
            pyreadstat.write_dta(frame, path, version=14, missing_user_values=missing, **labelling)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        raise InputError(
            f"Cannot write {path.name}: a variable's name may be one that the format forbids. "
            "Write .csv or .parquet instead."
        ) from None


def as_arrow(column: pd.Series, dated: bool = True) -> pa.DictionaryArray:
    """Whole numbers become integers, and a mixture of codes text. So do dates, unless `dated`."""
    stored = compact(column)
    positions, cells = stored.codes, stored.categories
    if dated and cells.inferred_type in ("date", "datetime64"):
        values = pa.array(cells)
    elif not pd.api.types.is_any_real_numeric_dtype(cells.dtype):
        values = pa.array([str(cell) for cell in cells], pa.string())
    else:
        whole = ((cells % 1 == 0) & (abs(cells) < 2**62)).all()
        values = pa.array(cells.astype("int64") if whole else cells)
    return pa.DictionaryArray.from_arrays(positions, values, mask=positions < 0)


def _entry(column: pd.Series, study: Study, kind: str) -> Entry:
    """Among labelled numbers, a word such as the pool gets a number too, and becomes its label."""
    name = str(column.name)
    labels, missing = study.labels.get(name, {}), [*study.missing.get(name, ())]
    entry = Entry(column, study.titles.get(name), labels, missing)
    if not isinstance(column.dtype, pd.CategoricalDtype) or not (labels or missing):
        return entry
    codes = [*column.cat.categories.tolist(), *labels, *missing]
    numbers, words = [c for c in codes if type(c) is int], {c for c in codes if type(c) is str}
    if not numbers or not all(word == POOLED or DOTTED.fullmatch(word) for word in words):
        return entry
    words = words & {POOLED} if kind == ".dta" else words
    new = {word: max(numbers) + place for place, word in enumerate(sorted(words), 1)}
    return entry._replace(labels={**{word: word for word in new}, **labels}).recoded(new)


def _for_spss(entry: Entry) -> Entry:
    """It takes three missing codes, or one range of numbers."""
    array = as_arrow(entry.cells)
    text = array.type.value_type == pa.string()
    cast = str if text else float
    labels = {cast(c): label for c, label in entry.labels.items() if text or type(c) is not str}
    codes: list[Any] = [cast(c) for c in entry.missing if text or type(c) is not str]
    if text:
        codes = [code for code in codes if len(code.encode()) <= 8]
    elif len(codes) > 3:
        inside = {c for c in array.dictionary.to_pylist() if min(codes) <= c <= max(codes)}
        codes = [{"lo": min(codes), "hi": max(codes)}] if inside <= {*codes} else codes
    return Entry(_plain(array), entry.title, labels, codes[:3])


def _for_stata(entry: Entry) -> Entry:
    """It labels only whole numbers, and its only missing codes are `.a` to `.z`."""
    array = as_arrow(entry.cells)
    text = array.type.value_type == pa.string()
    codes = entry.cells.cat.categories.tolist() if text and entry.missing else []
    letters = {code: code[1] for code in codes if DOTTED.fullmatch(str(code))}
    if text and not (letters and all(type(c) is int or c in letters for c in codes)):
        return Entry(_plain(array), entry.title, {}, [])
    cells, _, labels, _ = entry.recoded(letters)
    labels = {c: label for c, label in labels.items() if type(c) is int or c in letters.values()}
    cells = cells.astype(object) if letters else _plain(array)
    return Entry(cells.reset_index(drop=True), entry.title, labels, [*letters.values()])


def _plain(array: pa.DictionaryArray) -> pd.Series:
    cells = array.dictionary_decode()
    return (cells.fill_null("") if cells.type == pa.string() else cells).to_pandas()
