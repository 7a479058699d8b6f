"""The rules that turn cells, whatever file or frame they came from, into categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading import limits
from replication.reading.levels import Coded, encode
from replication.study.fields import DOTTED, Code, as_code

FORMATTED = re.compile(r"\(\d+\)|\d+-|-?[1-9]\d{0,2}([,.\s]\d{3})+")


def categories(column: pd.Series, labelled: Collection[Code] = ()) -> pd.Categorical:
    """A column as codes. Only its distinct cells are cleaned, so the cost is not per record."""
    positions, cells = cells_of(column)
    codes = _respelt(column.name, positions, as_codes(cells), labelled)
    levels = in_order(codes)
    texts = [c for c in levels if isinstance(c, str) and c not in labelled and re.search(r"\d", c)]
    if texts and isinstance(levels[0], int | np.integer) and all(map(FORMATTED.fullmatch, texts)):
        raise InputError(
            f"{column.name!r} mixes plain codes with formatted numbers like (9), 9- or 1,000. "
            "Write them plainly, list the variable in `numeric`, or give them `[labels]`."
        )
    limits.check_categories(column.name, len(levels))
    return recode(positions, codes, levels)


def as_codes(cells: Collection[object]) -> list[Code | None]:
    """A column's distinct cells. Where it tells `250.0` from `250.00`, both stay as written."""
    texts = [str(cell).strip() for cell in cells]
    dotted = {*filter(DOTTED.fullmatch, texts)}
    values = {*map(float, dotted)}
    whole = {str(int(value)) for value in values if value.is_integer()}
    beside_plain = len(whole) < len(values) and not whole.isdisjoint(texts)
    apart = dotted if len(values) < len(dotted) or beside_plain else ()
    return [t if t in apart else as_code(cell) for t, cell in zip(texts, cells, strict=True)]


def in_order(codes: Iterable[Code | None]) -> pd.Index:
    """The distinct codes as categories: integers first, then text."""
    return pd.Index(sorted({*codes} - {None}, key=lambda code: (isinstance(code, str), code)))


def spelling(code: object) -> str:
    """What is left of a word without its letter case, letter width and final full stop."""
    return " ".join(unicodedata.normalize("NFKC", str(code)).casefold().split()).removesuffix(".")


def cells_of(column: pd.Series) -> Coded:
    """A categorical variable's raw cells. Some may yet merge, so the limit is a loose one."""
    coded = encode(column, sort=False)
    limits.check_categories(column.name, coded.levels.notna().sum() // 2)
    return coded


def recode(positions: np.ndarray, codes: list[Code | None], categories: pd.Index) -> pd.Categorical:
    """The column whose cell at each position stands for that one of `codes`."""
    place = {code: i for i, code in enumerate(categories)}
    lookup = np.array([place.get(code, -1) for code in codes], dtype=np.int16)
    return pd.Categorical.from_codes(lookup.take(positions), categories, validate=False)


def _respelt(
    name: object, positions: np.ndarray, codes: list[Code | None], labelled: Collection[Code]
) -> list[Code | None]:
    """`Wales` and `wales` become the commoner of the two. Codes `a` and `A` may truly differ."""
    words = {code: spelling(code) for code in codes if isinstance(code, str)}
    if len({*words.values()}) == len(words):
        return codes
    counts: Counter[Code | None] = Counter()
    for code, count in zip(codes, np.bincount(positions), strict=False):
        counts[code] += count
    usual: dict[str, str] = {}
    for code in sorted(words, key=lambda code: (code not in labelled, -counts[code], code)):
        word = words[code]
        if usual.setdefault(word, code) == code or code in labelled:
            continue
        if len(word) < 2 or any(letter.isdigit() for letter in word):
            raise InputError(
                f"{name!r} has codes that differ only in letter case or a full stop. "
                "Write them one way or, if they do differ, give each its own entry in `[labels]`."
            )
    return [usual[words[c]] if isinstance(c, str) and c not in labelled else c for c in codes]
