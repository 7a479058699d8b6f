"""Write people to a file, with their codes as they came."""

import csv
import gzip
import io
import re
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas.errors import InvalidColumnName

from replication.errors import InputError
from replication.reading.files import TEXT
from replication.reading.levels import compact

RECORDS_IN_BLOCK = 200_000


def write(people: pd.DataFrame, path: str | Path) -> None:
    """The suffix chooses the format. The file appears whole, or not at all."""
    path = Path(path)
    zipped = path.suffix.lower() == ".gz"
    kind = (path.with_suffix("") if zipped else path).suffix.lower()
    if kind not in TEXT and (zipped or kind not in (".parquet", ".dta", ".sav")):
        raise InputError(
            f"Cannot write {path.name}. End its name with .csv, .tab, .csv.gz, .tab.gz, "
            ".parquet, .dta or .sav."
        )
    table = pa.table({str(name): _array(column) for name, column in people.items()})
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        partial = Path(folder) / path.name
        if kind in TEXT:
            _write_text(table, partial, "," if kind == ".csv" else "\t", zipped)
        elif kind == ".parquet":
            from pyarrow import parquet

            parquet.write_table(table, partial)
        else:
            _write_labelled(table, partial, kind)
        partial.replace(path)


def _array(column: pd.Series) -> pa.DictionaryArray:
    stored = compact(column)
    positions, cells = stored.codes, stored.categories
    if not pd.api.types.is_any_real_numeric_dtype(cells.dtype):
        values = pa.array([str(cell) for cell in cells], pa.string())
    elif ((cells % 1 == 0) & (abs(cells) < 2**62)).all():
        values = pa.array(cells.astype("int64"))
    else:
        values = pa.array(cells)
    return pa.DictionaryArray.from_arrays(positions, values, mask=positions < 0)


def _write_text(table: pa.Table, path: Path, separator: str, zipped: bool) -> None:
    header = io.StringIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(table.column_names)
    columns = [column.chunk(0) for column in table.columns]
    texts = [column.dictionary.cast(pa.string()) for column in columns]
    special = any(
        pd.Series(text, dtype=str).str.contains(f'["\r\n{separator}]').any() for text in texts
    )
    # Alone on its line, an unquoted blank would be an empty line and no record.
    alone = len(columns) == 1 and columns[0].null_count > 0
    options = pyarrow.csv.WriteOptions(
        include_header=False,
        delimiter=separator,
        quoting_style="needed" if special or alone else "none",
    )
    with gzip.GzipFile(path, "wb", compresslevel=4, mtime=0) if zipped else path.open("wb") as file:
        file.write(header.getvalue().encode())
        for start in range(0, len(table), RECORDS_IN_BLOCK):
            block = [
                text.take(column.indices.slice(start, RECORDS_IN_BLOCK))
                for text, column in zip(texts, columns, strict=True)
            ]
            block = [block[0].fill_null("")] if alone else block
            pyarrow.csv.write_csv(pa.table(block, names=table.column_names), file, options)


def _write_labelled(table: pa.Table, path: Path, kind: str) -> None:
    import pyreadstat

    columns = [column.chunk(0).dictionary_decode() for column in table.columns]
    columns = [c.fill_null("") if c.type == pa.string() else c for c in columns]
    names = [re.sub(r"\W", "_", name) for name in table.column_names]
    frame = pa.table(columns, names=names).to_pandas()
    try:
        if kind == ".sav":
            pyreadstat.write_sav(frame, path, row_compress=True)
            return
        with warnings.catch_warnings(action="error", category=InvalidColumnName):
            frame.to_stata(path, write_index=False, version=118)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, InvalidColumnName):
        raise InputError(
            f"Cannot write {path.name}: a variable's name may be one that the format forbids. "
            "Write .csv or .parquet instead."
        ) from None
