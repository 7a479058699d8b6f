"""Write people to a file, with their codes as they came."""

import csv
import gzip
import io
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from replication.errors import InputError
from replication.reading.codebooks import as_arrow, write_labelled
from replication.reading.dates import moments, spelt
from replication.reading.files import TEXT
from replication.study import Study

RECORDS_IN_BLOCK = 200_000
NO_STUDY = Study("", ())


def write(people: pd.DataFrame, path: str | Path, study: Study = NO_STUDY) -> None:
    """The suffix chooses the format, which keeps what it can of the study's codebook.

    The file appears whole, or not at all.
    """
    path = Path(path)
    zipped = path.suffix.lower() == ".gz"
    kind = (path.with_suffix("") if zipped else path).suffix.lower()
    if kind not in TEXT and (zipped or kind not in (".parquet", ".dta", ".sav")):
        raise InputError(
            f"Cannot write {path.name}. End its name with .csv, .tab, .csv.gz, .tab.gz, "
            ".parquet, .dta or .sav."
        )
    for name, spelling in study.dates.items():
        stored = moments(people[name]) if "%H" in spelling else moments(people[name]).dt.date
        people = people.assign(**{name: spelt(people[name], spelling) if kind in TEXT else stored})
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        partial = Path(folder) / path.name
        if kind in TEXT:
            table = pa.table({str(name): as_arrow(people[name], dated=False) for name in people})
            _write_text(table, partial, "," if kind == ".csv" else "\t", zipped)
        else:
            write_labelled(people, partial, study)
        partial.replace(path)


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
