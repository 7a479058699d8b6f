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
    columns = {str(name): _array(column) for name, column in people.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        partial = Path(folder) / path.name
        if kind in TEXT:
            _write_text(columns, partial, "," if kind == ".csv" else "\t", zipped)
        elif kind == ".parquet":
            from pyarrow import parquet

            parquet.write_table(pa.table(columns), partial)
        else:
            _write_labelled(columns, partial, kind)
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


def _write_text(columns: dict[str, pa.Array], path: Path, separator: str, zipped: bool) -> None:
    header = io.StringIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(columns)
    text = [c.cast(pa.dictionary(c.type.index_type, pa.string())) for c in columns.values()]
    marks = f'["\r\n{separator}]'
    special = any(pd.Series(c.dictionary, dtype=str).str.contains(marks).any() for c in text)
    # Alone on its line, an unquoted blank would be an empty line and no record.
    if len(text) == 1 and text[0].null_count:
        text, special = [text[0].dictionary_decode().fill_null("")], True
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if special else "none"
    )
    with gzip.GzipFile(path, "wb", compresslevel=4, mtime=0) if zipped else path.open("wb") as file:
        file.write(header.getvalue().encode())
        pyarrow.csv.write_csv(pa.table(text, names=[*columns]), file, options)


def _write_labelled(columns: dict[str, pa.Array], path: Path, kind: str) -> None:
    import pyreadstat

    plain = [column.dictionary_decode() for column in columns.values()]
    plain = [c.fill_null("") if c.type == pa.string() else c for c in plain]
    frame = pa.table(plain, names=[re.sub(r"\W", "_", name) for name in columns]).to_pandas()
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
