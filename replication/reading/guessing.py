"""Guess what one column of a file holds, from its name and its cells."""

import re
from typing import Any, NamedTuple

import pandas as pd

from replication.errors import InputError
from replication.reading.categories import categories
from replication.reading.columns import Raw
from replication.reading.dates import FORMATS, ISO, as_days, as_text, parsed, spelt
from replication.reading.identifiers import is_identifier, suggests
from replication.reading.levels import encode
from replication.reading.quantities import NO_NUMBER, numbers
from replication.study import SMALLEST_SHOWN
from replication.study.fields import Code

MOST_CODES = 20
"""Whole numbers with more values than this are a quantity, unless the name says otherwise."""
MOST_PROPOSED = 1_000


class Guess(NamedTuple):
    """A column as a study would read it, its missing codes and, if it holds dates, their format."""

    column: pd.Series
    missing: list[Code]
    spelling: str | None = None


def guess(name: str, raw: Raw) -> Guess:
    """Raises the reason, if the column should be left out."""
    cells = raw.cells[name]
    written = encode(cells, sort=False).levels.dropna()
    if not (spelling := _date_format(name, written)):
        return Guess(*_proposed(name, raw, written))
    text = as_text(written)
    words = _common(cells, text[_is_word(text)])
    return Guess(pd.Series(as_days(cells, spelling, words)), [*words], spelling)


def _proposed(name: str, raw: Raw, written: pd.Index) -> tuple[pd.Series, list[Code]]:
    quantity = _as_quantity(name, raw, written)
    of_body = suggests(name, "body") or (
        name.casefold() == "weight" and any(suggests(other, "stature") for other in raw.cells)
    )
    if quantity and suggests(name, "weight") and not of_body:
        raise InputError(f"{name!r} looks like a survey weight. To use it in `weights`, list it.")
    if suggests(name, "position") or (suggests(name, "design") and len(written) > MOST_CODES):
        raise InputError(f"{name!r} looks like the number of a household or part of the sample.")
    if not quantity and len(written) > MOST_PROPOSED:
        raise InputError(f"{name!r} has over {MOST_PROPOSED:,} values, so may be an identifier.")
    column, blank = quantity or (pd.Series(categories(raw.cells[name])), [])
    counts = column.rename(name).value_counts()
    if is_identifier(column.rename(name)):
        raise InputError(f"{name!r} looks like an identifier or a name.")
    if len(counts) + column.hasnans < 2:
        raise InputError(f"{name!r} is the same in every record.")
    return column, [*blank, *_missing_codes(counts, bool(quantity))]


def _missing_codes(counts: pd.Series, numeric: bool) -> list[Code]:
    """Small negative numbers, a row of nines far above the rest, and letters among numbers."""
    words = [code for code in counts.index if isinstance(code, str)]
    values = sorted(code for code in counts.index if not isinstance(code, str))
    found: list[Any] = [value for value in values if value < 0]
    if len(found) > 3 or not {*found} <= {*range(-9, 0), -99, -999}:
        found = []
    if numeric and re.fullmatch(r"9{2,}\.0", str(values[-1])) and values[-1] > 1.5 * values[-2:][0]:
        found.append(values[-1])
    letters = len(words) <= 2 and sum(not re.search(r"\D", str(c)) for c in counts.index) > 1
    found += [
        w for w in words if suggests(w, "no_answer") or (letters and re.fullmatch("X+|NA?", w))
    ]
    return [c if isinstance(c, str) else int(c) for c in found if counts[c] >= SMALLEST_SHOWN]


def _date_format(name: str, cells: pd.Index) -> str | None:
    """How a column is written, if it holds more dates than would make categories."""
    if len(cells) <= MOST_CODES:
        return None
    if cells.inferred_type in ("date", "datetime", "datetime64"):
        return ISO if (parsed(as_text(cells), "ISO8601") % 1 == 0).all() else FORMATS[1]
    text = as_text(cells[:MOST_PROPOSED])
    text = text[text.str.contains("[0-9]")]
    if len(text) < min(len(cells), MOST_PROPOSED) - 3:
        return None
    if not (text.str.len().between(8, 19) & text.str.contains(r"(?:1[89]|20)\d\d")).all():
        return None
    fitting: dict[bytes, str] = {}
    for spelling in FORMATS:
        days = pd.Series(parsed(text, spelling), text.index)
        if days.notna().all() and spelt(days, spelling).str.lower().eq(text.str.lower()).all():
            fitting.setdefault(days.to_numpy().tobytes(), spelling)
    if len(fitting) > 1:
        raise InputError(f"{name!r} could have the day or the month first. Say which in `[dates]`.")
    return next(iter(fitting.values()), None)


def _as_quantity(name: str, raw: Raw, written: pd.Index) -> tuple[pd.Series, list[Code]] | None:
    """The column as numbers, with the words that stand for none, if it seems to be a quantity."""
    cells, text = raw.cells[name], pd.Series(written.astype(str)).str.strip()
    is_word = _is_word(text)
    coded = suggests(name, "place", "coded") and not suggests(name, "age", "money")
    labelled = len(raw.labels.get(name, {})) > len(text) / 2
    if coded or labelled or is_word.sum() > 3 or text.str.fullmatch("0[0-9]+").any():
        return None
    blank = sorted({*text[is_word]})
    try:
        column = pd.Series(numbers(cells, blank, raw.semicolons))
    except InputError:
        if len(text) > MOST_CODES and text.str.fullmatch(r"-?[0-9][0-9.,]*").mean() > 0.9:
            raise
        return None
    many = column.nunique() > min(MOST_CODES, len(column) / 4)
    if not many and not (column % 1).any():
        return None
    return column, [*_common(cells, text[is_word])]


def _is_word(text: pd.Series) -> pd.Series:
    return ~text.str.contains("[0-9]") & ~text.str.fullmatch(NO_NUMBER)


def _common(cells: pd.Series, words: pd.Series) -> list[str]:
    """The words among a column's numbers. A study file must not print a rare one."""
    if any(cells.astype(str).str.strip().eq(word).sum() < SMALLEST_SHOWN for word in words):
        raise InputError(
            f"{cells.name!r} has a rare word among its numbers. List it under `[missing]`."
        )
    return sorted({*words})
