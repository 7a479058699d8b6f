"""Find the header and the separator of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from replication.errors import InputError
from replication.reading.columns import loosely
from replication.study import Study

SEPARATORS = ",\t;|"
LINES_SEARCHED = 100
NO_HEADER = (
    f"No header was found in the first {LINES_SEARCHED} lines. One line must name the variables, "
    "with commas, tabs, semicolons, bars or spaces between them."
)


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(lines: list[str], study: Study | None) -> Header:
    """The line that names most of the study's variables or, with no study, that tops the table."""
    if lines and "\0" in lines[0]:
        raise InputError("It is not a text table. Give it its format's suffix, or save it as CSV.")
    options = [row for separator in _separators(lines) for row in _rows(lines, separator)]
    if not options:
        raise InputError("The file is empty." if not "".join(lines).strip() else NO_HEADER)
    return _top_of_table(options) if study is None else _naming_most(options, study)


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A reader of records."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _separators(lines: list[str]) -> str:
    """A space may be the separator only where nothing else is."""
    bare = [re.sub(r'"[^"]*"', "x", line).rstrip("\n") for line in lines if line.strip()]
    if not bare or re.search(f"[{SEPARATORS}]", "".join(bare)):
        return SEPARATORS
    aligned = len({*map(len, bare)}) == 1 and any("  " in line.strip() for line in bare)
    if aligned or "  " in bare[0].strip():
        raise InputError(
            "It is fixed-width text, whose columns are lined up with spaces. Save it as CSV."
        )
    spaced = all(line.count(" ") >= bare[0].strip().count(" ") > 0 for line in bare)
    return SEPARATORS + " " * spaced


def _rows(lines: list[str], separator: str) -> list[Header]:
    rows, reader = [], split(lines, separator)
    with suppress(csv.Error):
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append(Header(reader.line_num - 1, separator, cells))
    # R's write.table starts each record with its quoted name, and gives that column no heading.
    quoted = len(rows) > 1 and lines[0][0] == lines[1][0] == '"'
    if quoted and all(len(row.names) == len(rows[0].names) + 1 > 2 for row in rows[1:-1]):
        row_names = [row.names[0] for row in rows[1:]]
        if len({*row_names}) == len(row_names) > 1 and any(row.names[-1] for row in rows[1:]):
            rows[0].names.insert(0, "")
    return rows


def _naming_most(options: list[Header], study: Study) -> Header:
    wanted = {*map(loosely, study.variables)}
    best = max(options, key=lambda option: len(wanted & {*map(loosely, option.names)}))
    absent = wanted - {*map(loosely, best.names)}
    if 2 * len(absent) >= len(wanted):
        # So poor a match may be a record, and is therefore not shown.
        names = ", ".join(repr(name) for name in study.variables if loosely(name) in absent)
        raise InputError(f"{NO_HEADER} Or is the study for other data? The nearest lacks {names}.")
    return best


def _top_of_table(options: list[Header]) -> Header:
    shapes = Counter((option.separator, len(option.names)) for option in options)
    shape = max(shapes, key=lambda shape: (shape[1] > 1, shapes[shape], shape[1]))
    table = [option for option in options if (option.separator, len(option.names)) == shape]
    filled = [sum(bool(name.strip()) for name in option.names) for option in table]
    # Titles and group names leave cells empty. So may a header, above R's row names.
    top = next(
        i for i, option in enumerate(table) if filled[i] + (not option.names[0]) >= max(filled)
    )
    names = table[top].names
    numerals = sum(not re.search(r"[^\W\d]", name) for name in names if name.strip())
    recurs = any(
        name.strip() and name == cell and row.names != names
        for row in table[top + 1 :]
        for name, cell in zip(names, row.names, strict=True)
    )
    if recurs or 2 * numerals >= filled[top]:
        raise InputError(NO_HEADER)
    return table[top]
