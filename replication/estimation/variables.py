"""A study's variables as its tables and models see them: missing values and labels."""

import numpy as np
import pandas as pd

from replication.study import Study
from replication.study.fields import Code

BLANK = ""
"""Stands for a blank in a table's index, where NaN would not equal itself."""


def is_present(values: pd.Series, study: Study) -> pd.Series:
    """Which values are neither blank nor a missing code."""
    return values.notna() & ~values.isin(study.missing.get(str(values.name), ()))


def weights_of(people: pd.DataFrame, variable: str, study: Study) -> np.ndarray:
    """1 if no variable is named. A record with no positive weight has 0, and is to be left out."""
    if not variable:
        return np.ones(len(people))
    given = people[variable]
    return given.where(is_present(given, study) & (given > 0), 0).to_numpy(float)


def not_applicable(variable: str, study: Study) -> tuple[Code, ...]:
    """The categories that make a poor reference group, and no finding."""
    return (BLANK, *study.missing.get(variable, ()))


def as_categories(values: pd.Series) -> pd.Series:
    """With a blank as the last category."""
    return values.astype("category").cat.add_categories([BLANK]).fillna(BLANK)


def labels(codes: pd.Index, study: Study) -> list[str]:
    """What a reader sees for each row or column. Codes that share a label are told apart."""
    parts = []
    for level, variable in enumerate(codes.names):
        values = codes.get_level_values(level)
        text = pd.Series(
            [study.label(variable, None if code == BLANK else code) for code in values.unique()],
            index=list(values.unique()),
            dtype=object,
        )
        twins = text.duplicated(keep=False)
        label = {c: f"{t} [{c}]" if twins[c] and c != BLANK else t for c, t in text.items()}
        parts.append([label[code] for code in values])
    return [", ".join(row) for row in zip(*parts, strict=True)]
