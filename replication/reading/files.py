"""Any supported file, zip, folder or frame becomes raw cells, with the file's own codebook."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa

from replication.errors import InputError, suggestion
from replication.reading import limits
from replication.reading.codes import as_code, distinct
from replication.reading.delimited import read_delimited
from replication.reading.header import match_columns
from replication.reading.study import Code, Study

Data: TypeAlias = str | Path | pd.DataFrame

TEXT = (".csv", ".tab", ".tsv")
BINARY = (".parquet", ".dta", ".sav", ".zsav")
UNSUPPORTED = (".xlsx", ".xls", ".ods", ".rds", ".rdata", ".sas7bdat", ".json", ".pdf", ".toml")


@dataclass(frozen=True)
class Raw:
    """Cells as the file has them, under the study's names."""

    cells: pd.DataFrame
    labels: Mapping[str, Mapping[Code, str]] = field(default_factory=dict)
    missing: Mapping[str, tuple[Code, ...]] = field(default_factory=dict)
    semicolons: bool = False


def read_raw(data: Data, study: Study | None, optional: Collection[str] = ()) -> Raw:
    """The study's columns or, with no study, all of them."""
    if isinstance(data, pd.DataFrame):
        limits.check_records(len(data))
        places = match_columns(data.columns, study, optional)
        raw = Raw(data.iloc[:, [*places.values()]].set_axis([*places], axis=1))
    else:
        raw = _read_path(existing(data), study, optional)
    if raw.cells.empty:
        raise InputError("There are no records below the header.")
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
        near = [p.name for p in path.parent.glob("*") if format_of(p) in (*TEXT, *BINARY, ".zip")]
        hint = suggestion(path.name, near) if near else "Check the path."
        raise InputError(f"There is no such file or folder. {hint}")
    return path


def format_of(path: str | PurePath) -> str:
    """The suffix in lower case, looking through `.gz`."""
    return PurePath(str(path).lower().removesuffix(".gz")).suffix


def data_files(names: list[str]) -> list[str]:
    """Those of a download's files that may hold data. Text files are documentation, if any do."""
    shown = sorted(name for name in names if not any(p[0] == "." for p in PurePath(name).parts))
    return [name for name in shown if format_of(name) in (*TEXT, *BINARY)] or [
        name for name in shown if format_of(name) in (".txt", ".dat")
    ]


def folder_files(folder: Path) -> list[str]:
    return data_files([p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()])


def _read_path(path: Path, study: Study | None, optional: Collection[str]) -> Raw:
    try:
        if path.is_dir():
            return _read_file(_choose(path, folder_files(path), study, optional), study, optional)
        if path.suffix.lower() != ".zip":
            return _read_file(path, study, optional)
        with zipfile.ZipFile(path) as archive:
            names = data_files(archive.namelist())
            chosen = _choose(zipfile.Path(archive), names, study, optional)
            return _read_file(chosen, study, optional)
    except (zipfile.BadZipFile, RuntimeError):
        raise InputError(
            "The zip is damaged or has a password. Unzip it, or fetch it again."
        ) from None


def _choose(
    root: Path | zipfile.Path, names: list[str], study: Study | None, optional: Collection[str]
) -> Path | zipfile.Path:
    def has_variables(name: str) -> bool:
        try:
            _read_file(root / name, study, optional, top_only=True)
        except InputError:
            return False
        return True

    if not names:
        raise InputError(f"It holds no data file ({', '.join((*TEXT, *BINARY))}).")
    suitable = names if len(names) == 1 else [*filter(has_variables, names)]
    if len(suitable) != 1:
        problem = "Several files here have" if suitable else "No file here has"
        listed = ", ".join((suitable or names)[:10])
        raise InputError(f"{problem} all the variables. Give the path of one of: {listed}.")
    return root / suitable[0]


def _read_file(
    path: Path | zipfile.Path,
    study: Study | None,
    optional: Collection[str],
    top_only: bool = False,
) -> Raw:
    kind = format_of(path.name)
    if kind in UNSUPPORTED:
        raise InputError(f"A {kind} file cannot be read as data. Save the records as UTF-8 CSV.")
    # The libraries' own messages may quote a record, so none is passed on.
    try:
        with path.open("rb") as stored:
            file: Any = gzip.open(stored) if path.name.lower().endswith(".gz") else stored  # noqa: SIM115
            if kind in BINARY:
                # These formats jump about, which a compressed stream does very slowly.
                file = file if isinstance(file, io.BufferedReader) else io.BytesIO(file.read())
                if kind == ".parquet":
                    return _read_parquet(file, study, optional, top_only)
                return _read_labelled(file, kind, study, optional, top_only)
            text = io.TextIOWrapper(file, encoding="utf-8-sig")
            cells, separator = read_delimited(
                islice(text, 200) if top_only else text, study, optional
            )
            return Raw(cells, semicolons=separator == ";")
    except UnicodeDecodeError:
        raise InputError("The text is not UTF-8. Save the file as UTF-8.") from None
    except PermissionError:
        raise InputError("You do not have permission to read it.") from None
    except (OSError, EOFError, zlib.error, pa.ArrowInvalid):
        raise InputError("It is damaged, or not of the format that its name gives.") from None


def _read_parquet(
    file: IO[bytes], study: Study | None, optional: Collection[str], top_only: bool
) -> Raw:
    import pyarrow.parquet

    parquet = pyarrow.parquet.ParquetFile(file)
    limits.check_records(parquet.metadata.num_rows)
    names = parquet.schema_arrow.names
    places = match_columns(names, study, optional)
    columns = {
        name: _compact(parquet.read([names[place]]).column(0).to_pandas().rename(name))
        for name, place in places.items()
        if not top_only
    }
    return Raw(pd.DataFrame(columns, copy=False))


def _read_labelled(
    file: IO[bytes], kind: str, study: Study | None, optional: Collection[str], top_only: bool
) -> Raw:
    import pyreadstat

    def read(**options: Any) -> tuple[Any, Any]:
        file.seek(0)
        reader: Any = pyreadstat.read_dta if kind == ".dta" else pyreadstat.read_sav
        try:
            return reader(file, user_missing=True, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
            raise OSError from None

    _, about = read(metadataonly=True)
    limits.check_records(about.number_rows or 0)
    places = match_columns(about.column_names, study, optional)
    stored = {name: about.column_names[place] for name, place in places.items()}
    frame, about = read(usecols=[*stored.values()], row_limit=int(top_only))
    columns, labels, missing = {}, {}, {}
    for name, own in stored.items():
        # Stata's missing values .a to .z arrive as bare letters.
        dotted = {letter: f".{letter}" for letter in about.missing_user_values.get(own, ())}
        columns[name] = column = _compact(frame.pop(own)).rename_categories(dotted)
        declared = [
            cell
            for span in about.missing_ranges.get(own, ())
            for cell in column.categories
            if span["lo"] <= cell <= span["hi"]
        ]
        missing[name] = tuple(
            c for c in map(as_code, [*declared, *dotted.values()]) if c is not None
        )
        labels[name] = {
            code: label
            for cell, label in about.variable_value_labels.get(own, {}).items()
            if (code := as_code(dotted.get(cell, cell))) is not None and label.strip()
        }
    return Raw(pd.DataFrame(columns, copy=False), labels, missing)


def _compact(column: pd.Series) -> pd.Categorical:
    return pd.Categorical.from_codes(*distinct(column), validate=False)
