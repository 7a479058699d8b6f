"""A first study file for a user's own data. It builds as it stands and prints no rare value."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from replication.errors import InputError
from replication.reading import DATA
from replication.reading.categories import categories
from replication.reading.columns import Raw
from replication.reading.dates import FORMATS, ISO, as_days, as_text, parsed, spelt
from replication.reading.discovery import with_relations
from replication.reading.files import Data, naming, read_raw
from replication.reading.identifiers import is_identifier, suggests
from replication.reading.levels import encode
from replication.reading.limits import MOST_VARIABLES
from replication.reading.quantities import NO_NUMBER, numbers
from replication.reading.study_file import FORMAT
from replication.study import SMALLEST_SHOWN, Study
from replication.study.fields import Code

MOST_CODES = 20
"""Whole numbers with more values than this are a quantity, unless the name says otherwise."""
MOST_PROPOSED = 1_000


def starter(data: Data) -> str:
    """Propose variables, keys, targets, models and tables, as the text of a study file."""
    with naming(data, "The data"):
        raw = read_raw(data, None)
        columns: dict[str, Any] = {}
        missing, dates, left_out = {}, {}, []
        for name in raw.cells:
            try:
                if name.casefold() in map(str.casefold, columns):
                    raise InputError(f"{name!r} differs from another name only in letter case.")
                if spelling := _date_format(name, raw):
                    columns[name], dates[name] = as_days(raw.cells[name], spelling, []), spelling
                else:
                    columns[name], missing[name] = _proposed(name, raw)
            except InputError as error:
                left_out.append(" ".join(str(error).split()))
        if not columns:
            raise InputError(f"No column can be a variable. {' '.join(left_out)}")
    if raw.cells.shape[1] == MOST_VARIABLES:
        left_out.append(f"any column after the first {MOST_VARIABLES}, the limit.")
    people = pd.DataFrame(columns, copy=False)
    levels = people.nunique().to_dict()
    variables = sorted(people, key=lambda name: (not suggests(name, "age"), levels[name]))
    numeric = tuple(name for name in people if people[name].dtype == float)
    study = Study("", tuple(variables), numeric, dates=dates).with_missing(missing)
    study = with_relations(people, study.with_missing(raw.missing))
    people = people[[n for n in people if n in study.variables and n not in dates]]
    people = people.astype({name: float for name in people if name in study.numeric})
    keys, targets = _keys_and_targets(people, levels)
    groups = [key for key in keys if levels[key] <= MOST_CODES]
    predictors = [key for key in keys if key in groups or people[key].dtype == float]
    models = []
    for target in targets:
        counts = people[target].value_counts().drop(missing[target], errors="ignore")
        if predictors and SMALLEST_SHOWN <= counts.max() <= counts.sum() - SMALLEST_SHOWN:
            models.append((target, counts.index[:1].tolist(), predictors))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(DATA), trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["toml"] = _toml
    return templates.get_template("starter.toml.jinja").render(
        format=FORMAT,
        title="My data" if isinstance(data, pd.DataFrame) else Path(data).name.split(".")[0],
        left_out=left_out,
        study=study,
        numeric=[name for name in columns if name in study.numeric and name not in dates],
        unlabelled=_unlabelled(people, raw),
        keys=keys,
        targets=targets,
        models=models,
        tables=[([key], target) for target in targets for key in groups[:2]],
        missing=[(name, codes) for name, codes in missing.items() if codes],
    )


def _proposed(name: str, raw: Raw) -> tuple[pd.Series, list[Code]]:
    """A column as the study would read it, and its missing codes. Raises why it is left out."""
    written = encode(raw.cells[name], sort=False).levels.dropna()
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


def _date_format(name: str, raw: Raw) -> str | None:
    """How a column is written, if it holds more dates than would make categories."""
    cells = encode(raw.cells[name], sort=False).levels.dropna()
    if len(cells) <= MOST_CODES:
        return None
    if cells.inferred_type in ("date", "datetime", "datetime64"):
        return ISO if (parsed(as_text(cells), "ISO8601") % 1 == 0).all() else FORMATS[1]
    text = as_text(cells[:MOST_PROPOSED])
    text = text[~text.str.fullmatch(NO_NUMBER)]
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


def _unlabelled(people: pd.DataFrame, raw: Raw) -> dict[str, list[Code]]:
    """The common codes of each variable that has a few numbered categories, and no labels."""
    found = {}
    for name, column in people.select_dtypes("category").items():
        counts = column.value_counts(sort=False)
        numbered = type(counts.index.tolist()[0]) is int
        if numbered and len(counts) <= MOST_CODES and not raw.labels.get(name):
            found[name] = counts.index[counts >= SMALLEST_SHOWN].tolist()
    return {name: codes for name, codes in found.items() if codes}


def _as_quantity(name: str, raw: Raw, written: pd.Index) -> tuple[pd.Series, list[Code]] | None:
    """The column as numbers, with the words that stand for none, if it seems to be a quantity."""
    cells, text = raw.cells[name], pd.Series(written.astype(str)).str.strip()
    is_word = ~text.str.contains("[0-9]") & ~text.str.fullmatch(NO_NUMBER)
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
    if any(cells.astype(str).str.strip().eq(word).sum() < SMALLEST_SHOWN for word in blank):
        raise InputError(f"{name!r} has a rare word among its numbers. List it under `[missing]`.")
    return column, [*blank]


def _keys_and_targets(people: pd.DataFrame, levels: dict[str, int]) -> tuple[list[str], list[str]]:
    def key_rank(name: str) -> int:
        hints = ("place", "age", "known_to_others")
        return next((i for i, hint in enumerate(hints) if suggests(name, hint)), len(hints))

    def target_rank(name: str) -> tuple[bool, bool, bool]:
        lopsided = people[name].value_counts(normalize=True).max() > 0.9
        return key_rank(name) < 3, lopsided, not suggests(name, "sensitive")

    varied = [name for name in people if levels[name] > 1]
    categorical = [name for name in varied if people[name].dtype != float]
    discrete = [name for name in varied if name in categorical or suggests(name, "age")]
    small = [name for name in categorical if levels[name] <= MOST_CODES]
    targets = sorted(small, key=target_rank)[: min(3, max(1, len(discrete) - 3))]
    # Places nest, so a second would add nothing to the first.
    spare = [name for name in discrete if key_rank(name) == 0][1:]
    keys = sorted((name for name in discrete if name not in targets + spare), key=key_rank)[:6]
    return (keys, targets) if keys and targets else ([], [])


def _toml(value: Code | Iterable[Code]) -> str:
    """JSON's strings, numbers and lists are also TOML's. A long list takes a line for each item."""
    text = json.dumps(value, ensure_ascii=False)
    text = text if len(text) < 88 else json.dumps(value, ensure_ascii=False, indent=2)
    return text.replace("\x7f", "\\u007f")
