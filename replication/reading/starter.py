"""A first study file for a user's own data. It builds as it stands and prints no rare value."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from replication.errors import InputError
from replication.reading.checks import refuse_stray_rows
from replication.reading.codes import NO_NUMBER, distinct, numbers
from replication.reading.files import Data, naming, read_raw
from replication.reading.formats import Raw
from replication.reading.identifiers import AGE, MONEY, is_identifier, words
from replication.reading.people import categories
from replication.reading.study_file import FORMAT
from replication.study import SMALLEST_SHOWN
from replication.study.fields import Code

MOST_CODES = 20
"""Whole numbers with more values than this are a quantity, unless the name says otherwise."""
MOST_PROPOSED = 1_000

WEIGHT = re.compile(r"\bweights?\b|wgt|\b(per|hh|final|fnl|samp)?wt\b|ponder|\bfactor\b|gewicht")
PLACE = re.compile(r"area|region|\b(state|city|ward|zone)\b|county|district|puma|provinc|munici")
CODED = re.compile(
    r"code|\bocc|\bindp?\b|industr|birth ?place|country|cobirth|\bzip|\bid\b|language"
)
KNOWN_TO_OTHERS = re.compile(r"sex|gender|marital|mstatus|\bmsp\b|civil|ethn|ethgroup|\brac|educ")
SENSITIVE = re.compile(r"health|salud|ill\b|disab|relig|tenure|\bown|income|famil|employ")


def starter(data: Data) -> str:
    """Propose variables, keys, targets, models and tables, as the text of a study file."""
    with naming(data, "The data"):
        raw = read_raw(data, None)
        refuse_stray_rows(raw.cells)
        columns, missing, left_out = {}, {}, {}
        for name in raw.cells:
            try:
                columns[name], missing[name] = _proposed(name, raw)
            except InputError as error:
                left_out[name] = str(error)
        if not columns:
            raise InputError(f"No column can be a variable. {' '.join(left_out.values())}")
    people = pd.DataFrame(columns, copy=False)
    levels = people.nunique().to_dict()
    numeric = [name for name in people if people[name].dtype == float]
    order = sorted(people, key=lambda name: (not AGE.search(words(name)), levels[name]))
    keys, targets = _keys_and_targets(people, levels)
    title = "My data" if isinstance(data, pd.DataFrame) else Path(data).name.split(".")[0]
    parts = [
        "# A starter study, proposed from the data. Check each guess before you rely on a verdict.",
        f"format = {FORMAT}\ntitle = {_toml(title)}",
        *(f"# Left out: {' '.join(reason.split())}" for reason in left_out.values()),
        "\n# In synthesis order: each variable is drawn given those before it.",
        f"variables = {_toml(order)}\n",
        "# Quantities. Every other variable is a set of categories.",
        f"numeric = {_toml(numeric)}\n",
        "# What an intruder may know (keys) and want to learn (targets).",
        "# Risk is scored with the first 3, 4, ... keys against each target.",
        f"keys = {_toml(keys)}\ntargets = {_toml(targets)}\n",
        *_analyses(people, levels, keys, targets, missing),
        "# Codes that mean no answer, such as -9. A blank cell needs no entry.\n[missing]",
        *(f"{_toml(name)} = {_toml(codes)}" for name, codes in missing.items() if codes),
    ]
    return "\n".join(parts) + "\n"


def _proposed(name: str, raw: Raw) -> tuple[pd.Series, list[Code]]:
    """A column as the study would read it, and its missing codes. Raises why it is left out."""
    if WEIGHT.search(words(name)) and not re.search("body|birth|kg|lb", words(name)):
        raise InputError(f"{name!r} looks like a survey weight.")
    quantity = _as_quantity(name, raw)
    if not quantity and len(distinct(raw.cells[name])[1]) > MOST_PROPOSED:
        raise InputError(f"{name!r} has over {MOST_PROPOSED:,} values, so may be an identifier.")
    column, blank = quantity or (pd.Series(categories(raw.cells[name])), [])
    counts = column.rename(name).value_counts()
    if is_identifier(column.rename(name)):
        raise InputError(f"{name!r} looks like an identifier or a name.")
    if counts.empty:
        raise InputError(f"{name!r} is empty.")
    negative = counts[[not isinstance(code, str) and code < 0 for code in counts.index]]
    if len(negative) > 3 or not negative.index.isin([*range(-9, 0), -99, -999]).all():
        return column, blank
    return column, [*blank, *sorted(map(int, negative.index[negative >= SMALLEST_SHOWN]))]


def _as_quantity(name: str, raw: Raw) -> tuple[pd.Series, list[Code]] | None:
    """The column as numbers, with the words that stand for none, if it seems to be a quantity."""
    cells, plain = raw.cells[name], words(name)
    text = pd.Series(distinct(cells)[1].astype(str)).str.strip()
    is_word = ~text.str.contains("[0-9]") & ~text.str.fullmatch(NO_NUMBER)
    measured = AGE.search(plain) or MONEY.search(plain)
    coded = not measured and (PLACE.search(plain) or CODED.search(plain))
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
        hints = (PLACE, AGE, KNOWN_TO_OTHERS)
        return next((i for i, hint in enumerate(hints) if hint.search(words(name))), len(hints))

    def target_rank(name: str) -> tuple[bool, bool, bool]:
        lopsided = people[name].value_counts(normalize=True).max() > 0.9
        return key_rank(name) < 3, lopsided, not SENSITIVE.search(words(name))

    discrete = [
        name
        for name in people
        if levels[name] > 1 and (people[name].dtype != float or AGE.search(words(name)))
    ]
    small = [
        name for name in discrete if people[name].dtype != float and levels[name] <= MOST_CODES
    ]
    targets = sorted(small, key=target_rank)[: min(3, max(1, len(discrete) - 3))]
    # Places nest, so a second would add nothing to the first.
    spare = [name for name in discrete if key_rank(name) == 0][1:]
    keys = sorted((name for name in discrete if name not in targets + spare), key=key_rank)[:6]
    return (keys, targets) if keys and targets else ([], [])


def _analyses(
    people: pd.DataFrame,
    levels: dict[str, int],
    keys: list[str],
    targets: list[str],
    missing: dict[str, list[Code]],
) -> list[str]:
    groups = [key for key in keys if levels[key] <= MOST_CODES]
    predictors = [key for key in keys if key in groups or people[key].dtype == float]
    parts = [
        "# The analyses that judge a release. Replace them with those that its users will run.\n"
    ]
    for target in targets:
        counts = people[target].value_counts().drop(missing[target], errors="ignore")
        if predictors and SMALLEST_SHOWN <= counts.max() <= counts.sum() - SMALLEST_SHOWN:
            parts.append(
                "# A logistic regression: `positive` lists the outcome's codes that count as 1.\n"
                f"[[models]]\noutcome = {_toml(target)}\n"
                f"positive = {_toml(counts.index[:1].tolist())}\n"
                f"predictors = {_toml(predictors)}\n"
            )
    for target in targets:
        parts.extend(
            "# The percentage in each category of `column`, within each of `rows`.\n"
            f"[[tables]]\nrows = {_toml([key])}\ncolumn = {_toml(target)}\n"
            for key in groups[:2]
        )
    return parts


def _toml(value: Code | Iterable[Code]) -> str:
    """JSON's strings, numbers and lists are also TOML's. A long list takes a line for each item."""
    text = json.dumps(value, ensure_ascii=False)
    text = text if len(text) < 88 else json.dumps(value, ensure_ascii=False, indent=2)
    return text.replace("\x7f", "\\u007f")
