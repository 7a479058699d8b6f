"""Tell identifiers from variables, since a synthesiser would copy them into its release."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading import facts
from replication.study import Study
from replication.study.fields import Code

RECORDS_EXAMINED = 50_000
FEWEST_TO_JUDGE = 20
NAMES = {kind: re.compile("|".join(patterns)) for kind, patterns in facts("column-names").items()}


def refuse_identifiers(people: pd.DataFrame, study: Study) -> None:
    for name in study.columns:
        if name not in study.dates and is_identifier(people[name], study.labels.get(name, {})):
            other = " If it is a quantity, list it in `numeric`; if categories, add `[labels]`."
            raise InputError(
                f"{name!r} looks like an identifier or a name, which synthesis would copy. "
                f"Take it out of `variables`.{'' if name in study.numeric else other}"
            )


def is_identifier(column: pd.Series, labelled: Collection[Code] = ()) -> bool:
    """Judge by the name and by how seldom values repeat. Labelled codes are categories."""
    values = column.dropna().iloc[:RECORDS_EXAMINED]
    count, different = len(values), values[~values.isin(labelled)].nunique()
    name = _words(str(column.name))
    if NAMES["personal"].fullmatch(name.replace(" ", "")) and different > min(10, count / 2):
        return True
    if count < FEWEST_TO_JUDGE or different <= 0.8 * count:
        return False
    if isinstance(column.dtype, pd.CategoricalDtype) or "id" in name.split():
        return True
    if (values % 1).any() or suggests(name, "age", "money"):
        return False
    # Whole numbers that were handed out, not measured: too close to avoid ties by chance,
    # or all large and alike.
    ties_by_chance = count**2 / (2 * (np.ptp(values) + 1))
    alike = values.min() > max(10_000, 5 * np.ptp(values)) or values.min() >= 1e8
    handed_out = count - different < 0.05 * ties_by_chance and ties_by_chance >= 10
    return bool(handed_out or (alike and different == count))


def suggests(name: str, *kinds: str) -> bool:
    """Whether a column's name is of any of these kinds in `data/column-names.toml`."""
    return any(NAMES[kind].search(_words(name)) for kind in kinds)


def _words(name: str) -> str:
    """A column's name as plain lower-case words: `RegiónID` gives `region id`."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", plain)).lower()
