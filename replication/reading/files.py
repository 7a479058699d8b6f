"""Find the records in a file, zip, folder or frame, and hand them to their format's reader."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from replication.errors import InputError, suggestion
from replication.reading import facts
from replication.reading.columns import Raw, Wanted
from replication.reading.decoding import decode
from replication.reading.delimited import read_delimited
from replication.reading.formats import READERS, read_parquet_parts, suits
from replication.reading.levels import compact
from replication.study import Study

Data: TypeAlias = str | Path | pd.DataFrame

TEXT = (".csv", ".tab", ".tsv")
USUAL = (*TEXT, ".parquet", ".dta", ".sav", ".zsav")
READABLE = (*TEXT, ".txt", ".dat", *READERS)
COMPRESSED = (".gz", ".gzip", ".bz2", ".xz")
UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}
"""By a file's first bytes, since `.parquet.gz` often names a file that is compressed within."""
UNREADABLE = {suffix: what for what, suffixes in facts("unreadable").items() for suffix in suffixes}
PART = re.compile(r"(.*=.*/.*|(part|chunk|data_|[0-9a-f]{32})[-._]?[0-9].*)\.parquet")
"""How Arrow, Spark, Dask and DuckDB name the pieces of one table."""


def read_raw(data: Data, study: Study | None, optional: Collection[str] = ()) -> Raw:
    """The study's columns or, with no study, all of them."""
    wanted = Wanted(study, optional)
    if isinstance(data, pd.DataFrame):
        places = wanted.among(data.columns, len(data))
        raw = Raw(data.iloc[:, [*places.values()]].set_axis([*places], axis=1))
    else:
        raw = _read_path(existing(data), wanted)
    if raw.cells.empty:
        raise InputError("There are no records below the header.")
    if study is None or not isinstance(data, pd.DataFrame):
        _refuse_stray_rows(raw.cells)
    return raw


@contextmanager
def naming(data: Data, otherwise: str) -> Iterator[None]:
    """Start each error with the name of the file that it is about."""
    try:
        yield
    except InputError as error:
        name = otherwise if isinstance(data, pd.DataFrame) else Path(data).name or otherwise
        raise InputError(f"{name}: {error}") from None


def existing(path: str | Path) -> Path:
    if path == "":
        raise InputError("The path is empty. Name a file or folder.")
    path = Path(path).expanduser()
    if not path.exists():
        near = [p.name for p in path.parent.glob("*") if format_of(p) in (*READABLE, ".zip")]
        hint = suggestion(path.name, near) if near else "Check the path."
        raise InputError(f"There is no such file or folder. {hint}")
    return path


def format_of(path: str | PurePath) -> str:
    """The suffix in lower case, looking through any compression."""
    name = PurePath(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix


def data_files(names: list[str]) -> list[str]:
    """Those of a download's files that may hold data. Beside a usual format, others are notes."""
    shown = sorted(name for name in names if not any(p[0] == "." for p in PurePath(name).parts))
    return [name for name in shown if format_of(name) in USUAL] or [
        name for name in shown if format_of(name) in READABLE
    ]


def folder_files(folder: Path) -> list[str]:
    return data_files([p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()])


def _refuse_stray_rows(cells: pd.DataFrame) -> None:
    """Units, totals, notes and second headers would otherwise pass as people."""
    columns = {name: compact(cells[name]) for name in cells}
    if len(columns) > 1 and all(name in column.categories for name, column in columns.items()):
        raise InputError("The header is repeated among the records. Keep only the first.")
    repeating = [c for c in columns.values() if len(c.categories) + 2 <= len(cells) / 2]
    for row, what in ((0, "first row"), (-1, "last row")):
        alone = [np.count_nonzero(c.codes == c.codes[row]) == 1 for c in repeating]
        blank = [pd.isna(c[row]) or not str(c[row]).strip() for c in repeating]
        if len(alone) > 1 and any(alone) and np.logical_or(alone, blank).all():
            raise InputError(
                f"The {what} is unlike any record, as units, totals and notes are. Remove it."
            )


def _read_path(path: Path, wanted: Wanted) -> Raw:
    if path.is_dir():
        names = folder_files(path)
        if names and (format_of(path) == ".parquet" or all(map(PART.fullmatch, names))):
            with _plain_errors():
                return read_parquet_parts(path, names, wanted)
        return _read_one_of(path, names, wanted)
    if path.suffix.lower() != ".zip":
        return _read_file(path, wanted)
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_one_of(zipfile.Path(archive), data_files(archive.namelist()), wanted)
    except (zipfile.BadZipFile, RuntimeError):
        raise InputError(
            "The zip is damaged or has a password. Unzip it, or fetch it again."
        ) from None


def _read_one_of(root: Path | zipfile.Path, names: list[str], wanted: Wanted) -> Raw:
    if not names:
        raise InputError(f"It holds no data file ({', '.join(READABLE)}).")
    suitable = [name for name in names if len(names) == 1 or suits(_read_file, root / name, wanted)]
    if len(suitable) != 1:
        problem = "Several files here have" if suitable else "No file here has"
        listed = ", ".join((suitable or names)[:10])
        raise InputError(f"{problem} all the variables. Give the path of one of: {listed}.")
    return _read_file(root / suitable[0], wanted)


def _read_file(path: Path | zipfile.Path, wanted: Wanted) -> Raw:
    kind = format_of(path.name)
    if kind in UNREADABLE:
        raise InputError(
            f"It is {UNREADABLE[kind]} ({kind}), which cannot be read as data. "
            "Save the records as CSV."
        )
    with _plain_errors(), path.open("rb") as stored:
        unpack = UNPACKERS.get(stored.read(3))
        stored.seek(0)
        file = unpack(stored) if unpack else stored
        if kind not in READERS:
            # Text held as UTF-8 takes a quarter of the memory of a StringIO.
            text = io.TextIOWrapper(io.BytesIO(decode(file.read()).encode()), "utf-8")
            return read_delimited(text, wanted)
        # These formats jump about, which a compressed stream does very slowly.
        whole = file if isinstance(file, io.BufferedReader) else io.BytesIO(file.read())
        return READERS[kind](whole, wanted)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """The libraries' own messages may quote a record, so none is passed on."""
    try:
        yield
    except UnicodeError:
        raise InputError("Its text is not in the encoding that it names. Save it again.") from None
    except PermissionError:
        raise InputError("You do not have permission to read it.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pa.ArrowInvalid, pa.ArrowTypeError):
        raise InputError("It is damaged, or not of the format that its name gives.") from None
