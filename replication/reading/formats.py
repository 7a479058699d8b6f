"""Each format's library gives raw cells, with the file's own codebook."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from replication.errors import InputError
from replication.reading.categories import as_codes
from replication.reading.columns import Raw, Wanted
from replication.reading.decoding import decode
from replication.reading.delimited import read_delimited
from replication.reading.header import LINES_SEARCHED
from replication.reading.levels import compact
from replication.study.fields import as_code

CODEBOOK = b"codebook"
"""Where a Parquet file's metadata has each variable's title, labels and missing codes, as JSON."""


def read_parquet_parts(folder: Path, names: list[str], wanted: Wanted) -> Raw:
    """A folder named like `area=01` holds a variable, which is text so that it keeps its zeros."""
    from pyarrow import dataset

    keys = [(part.split("=")[0], pa.string()) for part in names[0].split("/")[:-1] if "=" in part]
    parts = dataset.dataset(
        [(folder / name).as_posix() for name in names],
        partitioning=dataset.partitioning(pa.schema(keys), flavor="hive"),
        partition_base_dir=folder.as_posix(),
    )
    return _from_arrow(parts.to_table, parts.schema.names, parts.count_rows(), wanted)


def _read_workbook(file: IO[bytes], wanted: Wanted) -> Raw:
    """The sheet that has the variables or, with no study, the longest. It is read as its CSV is."""
    import python_calamine

    try:
        book = python_calamine.load_workbook(file)
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except python_calamine.CalamineError:
        raise OSError from None

    def read(sheet: Any, wanted: Wanted) -> Raw:
        text = io.StringIO(newline=None)
        csv.writer(text).writerows(sheet.to_python(nrows=LINES_SEARCHED * wanted.top_only or None))
        text.seek(0)
        return read_delimited(text, wanted)

    suitable = [sheet for sheet in sheets if wanted.study and suits(read, sheet, wanted)]
    if len(suitable) > 1:
        raise InputError("Several sheets have all the variables. Save the one to read by itself.")
    return read(max(suitable or sheets, key=lambda sheet: sheet.height), wanted)


def suits(read: Callable[[Any, Wanted], Raw], source: object, wanted: Wanted) -> bool:
    """Whether one of several files or sheets has the variables."""
    with suppress(InputError):
        return bool(read(source, wanted._replace(top_only=True)))
    return False


def _read_parquet(file: IO[bytes], wanted: Wanted) -> Raw:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(file)
    schema = parquet.schema_arrow
    raw = _from_arrow(parquet.read, schema.names, parquet.metadata.num_rows, wanted)
    written = json.loads((schema.metadata or {}).get(CODEBOOK, "{}"))
    about = {name: written[name] for name in raw.cells if name in written}
    return raw._replace(
        labels={name: dict(it["labels"]) for name, it in about.items()},
        missing={name: tuple(it["missing"]) for name, it in about.items() if it["missing"]},
        titles={name: it["title"] for name, it in about.items() if it["title"]},
    )


def _read_feather(file: IO[bytes], wanted: Wanted) -> Raw:
    table = pa.ipc.open_file(file).read_all()
    return _from_arrow(table.select, table.column_names, len(table), wanted)


def _from_arrow(
    read: Callable[[list[str]], pa.Table], names: list[str], records: int, wanted: Wanted
) -> Raw:
    columns = {
        name: compact(read([names[place]]).column(0).to_pandas().rename(name))
        for name, place in wanted.among(names, records).items()
        if not wanted.top_only
    }
    return Raw(pd.DataFrame(columns, copy=False))


def _read_labelled(reader: str, file: IO[bytes], wanted: Wanted, **options: Any) -> Raw:
    import pyreadstat

    def read(**more: Any) -> tuple[Any, Any]:
        file.seek(0)
        try:
            return getattr(pyreadstat, reader)(file, **options, **more)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
            raise OSError from None

    def decoded(texts: Iterable[Any]) -> dict[str, str]:
        stored = [t for t in texts if "encoding" in options and isinstance(t, str)]
        whole = decode("\0".join(stored).encode("latin1"))
        return dict(zip(stored, whole.split("\0"), strict=False))

    _, about = read(metadataonly=True)
    names = [*decoded(about.column_names).values()] if "encoding" in options else about.column_names
    places = wanted.among(names, about.number_rows or 0)
    stored = {name: about.column_names[place] for name, place in places.items()}
    frame, about = read(usecols=[*stored.values()], row_limit=int(wanted.top_only))
    columns, labels, missing = {}, {}, {}
    for name, own in stored.items():
        # The missing values .a to .z of Stata and SAS arrive as bare letters.
        dotted = {letter: f".{letter}" for letter in about.missing_user_values.get(own, ())}
        column = compact(frame.pop(own))
        columns[name] = column = column.rename_categories(decoded(column.categories) | dotted)
        declared = [
            cell
            for span in about.missing_ranges.get(own, ())
            for cell in column.categories
            if span["lo"] <= cell <= span["hi"]
        ]
        missing[name] = tuple(
            c for c in map(as_code, [*declared, *dotted.values()]) if c is not None
        )
        given = about.variable_value_labels.get(own, {})
        codes, text = as_codes([dotted.get(cell, cell) for cell in given]), decoded(given.values())
        labels[name] = {
            code: text.get(label, label)
            for code, label in zip(codes, given.values(), strict=True)
            if code is not None and label.strip()
        }
    described = {name: about.column_names_to_labels.get(own) for name, own in stored.items()}
    text = decoded(described.values())
    titles = {name: text.get(title, title) for name, title in described.items() if title}
    return Raw(pd.DataFrame(columns, copy=False), labels, missing, titles=titles)


def _read_spss(file: IO[bytes], wanted: Wanted) -> Raw:
    """The file names its encoding, but a label that breaks it must not cost the codes."""
    with suppress(OSError, UnicodeError):
        return _read_labelled("read_sav", file, wanted, user_missing=True)
    return _read_labelled("read_sav", file, wanted, user_missing=True, encoding="latin1")


READERS: dict[str, Callable[[IO[bytes], Wanted], Raw]] = {
    ".parquet": _read_parquet,
    # Programs write Stata's text in any encoding, so it is taken byte for byte and then decoded.
    ".dta": partial(_read_labelled, "read_dta", user_missing=True, encoding="latin1"),
    **dict.fromkeys((".sav", ".zsav"), _read_spss),
    ".por": partial(_read_labelled, "read_por"),
    ".sas7bdat": partial(_read_labelled, "read_sas7bdat", user_missing=True),
    ".xpt": partial(_read_labelled, "read_xport", encoding="latin1"),
    **dict.fromkeys((".feather", ".arrow"), _read_feather),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _read_workbook),
}
"""A file of any other suffix is text."""
