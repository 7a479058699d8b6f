"""CSV and its relatives, read a block at a time so that only each column's codes stay in memory."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from replication.errors import InputError
from replication.reading import limits
from replication.reading.columns import Raw, Wanted
from replication.reading.header import LINES_SEARCHED, Header, find_header, split

CELLS_IN_BLOCK = 4_000_000
OPEN_QUOTE = "opens a quotation mark that its cell does not close. Close it or remove it."


def read_delimited(text: Iterator[str], wanted: Wanted) -> Raw:
    """The variables as categorical columns of raw cells."""
    study, top = wanted.study, list(islice(text, LINES_SEARCHED))
    text = islice(text, LINES_SEARCHED) if wanted.top_only else text
    header = find_header(top, study)
    places = wanted.among(header.names)
    bare: list[int] = []
    records = _records(chain(top[header.line + 1 :], text), header, bare)
    pieces: dict[str, list[tuple[np.ndarray, pa.Array]]] = {name: [] for name in places}
    count = 0
    while block := list(islice(records, CELLS_IN_BLOCK // len(header.names))):
        table = _parse(block, header, places.values(), count)
        count += len(block)
        limits.check_records(count)
        for name, column in zip(places, table.columns, strict=True):
            coded = column.combine_chunks()
            if study and name not in study.numeric:
                # Blanks and stray spaces still count here, so the exact check comes later.
                limits.check_categories(name, len(coded.dictionary) // 2)
            narrow = np.min_scalar_type(len(coded.dictionary))
            pieces[name].append((coded.indices.to_numpy().astype(narrow), coded.dictionary))
    if count == len(bare):
        return Raw(pd.DataFrame())
    cells = pd.DataFrame({name: _join(pieces.pop(name)) for name in places}, copy=False)
    return Raw(_without_padding(cells, bare), semicolons=header.separator == ";")


def _records(lines: Iterator[str], header: Header, bare: list[int]) -> Iterator[str]:
    """One string for each record. Those that hold only separators are noted in `bare`."""
    separator, gaps = header.separator, len(header.names) - 1
    filler, spaced_quote = f"{separator} \t\n\x1a", f'{separator} "'
    count = 0
    for line in lines:
        if not line.lstrip(filler):
            if not 0 < gaps == line.count(separator):
                continue
            bare.append(count)
        elif '"' in line and (line.count('"') % 2 or spaced_quote in line):
            line = _requoted(chain([line], lines), header, count + 1)
        count += 1
        yield line


def _requoted(lines: Iterator[str], header: Header, record: int) -> str:
    """A record whose quoted cells may span lines. A stray quote must not swallow other records."""
    separator, gaps = header.separator, len(header.names) - 1
    try:
        cells = next(split(lines, separator, strict=True))
    except csv.Error:
        raise InputError(f"Record {record:,} {OPEN_QUOTE}") from None
    spanned = separator.join(cells).split("\n")
    if len(spanned) > 1 and all(line.count(separator) == gaps for line in spanned):
        raise InputError(f"Record {record:,} {OPEN_QUOTE}")
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


def _parse(block: list[str], header: Header, places: Collection[int], before: int) -> pa.Table:
    ragged = []

    def note(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append((row.number, row.actual_columns))
        return "skip"

    data, wanted = "".join(block).encode(), [str(place) for place in places]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            column_names=[str(place) for place in range(len(header.names))],
            block_size=len(data) + 1,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, invalid_row_handler=note
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(wanted, pa.dictionary(pa.int32(), pa.string())),
            include_columns=wanted,
        ),
    )
    if ragged:
        number, width = ragged[0]
        raise InputError(
            f"The header has {len(header.names)} cells, but record {before + number:,} has "
            f"{width}. Remove lines that are not records, and quote cells that hold the separator."
        )
    if len(table) != len(block):
        raise InputError(f"One of the first {before + len(block):,} records {OPEN_QUOTE}")
    return table


def _join(pieces: list[tuple[np.ndarray, pa.Array]]) -> pd.Categorical:
    merged = pa.concat_arrays([cells for _, cells in pieces]).dictionary_encode()
    lookup = merged.indices.to_numpy().astype(np.min_scalar_type(-len(merged.dictionary)))
    starts = np.cumsum([0, *(len(cells) for _, cells in pieces[:-1])])
    positions = [lookup[start:][local] for start, (local, _) in zip(starts, pieces, strict=True)]
    cells = pd.Index(merged.dictionary.to_pandas())
    return pd.Categorical.from_codes(np.concatenate(positions), cells, validate=False)


def _without_padding(cells: pd.DataFrame, bare: list[int]) -> pd.DataFrame:
    """Bare separators are a spreadsheet's empty row, unless any variable may really be blank."""
    if not bare:
        return cells
    filled = cells.drop(index=bare).reset_index(drop=True)
    filled = filled.apply(lambda column: column.cat.remove_unused_categories())
    may_be_blank = all((filled[name].cat.categories.str.strip() == "").any() for name in filled)
    return cells if may_be_blank else filled
