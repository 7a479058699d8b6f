"""The notation of the parameter files: `SEX=2 AGE=16-24 deprivation` is a product of factors."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.reading import DATA

BLANK = -9
"""Not applicable, while people are being simulated. It sorts before every real code."""

CODES = np.r_[0:279, BLANK:0]
"""Every code, placed so that `CODES[code] == code`: negative ones index from the end."""

People = Mapping[str, np.ndarray]


class Factor(NamedTuple):
    """A function of one variable, as a table with a value for each of `CODES`."""

    variable: str
    values: np.ndarray


Condition = tuple[Factor, ...]


def condition(text: str) -> Condition:
    """`NAME=codes` is 1 or 0, a bare name is that score of the person's area, and `all` is 1."""
    return tuple(_factor(word) for word in text.split() if word != "all")


def evaluate(factors: Condition, people: People) -> np.ndarray:
    """The product of the factors, for each person."""
    values = [factor.values.take(people[factor.variable]) for factor in factors]
    product = values.pop() if values else np.ones(len(people["AREAP"]))
    for value in values:
        product *= value
    return product


def codes_in(text: str) -> list[int]:
    """`-8,1-3` is -8, 1, 2 and 3."""
    spans = re.findall(r"(-?\d+)(?:-(\d+))?", text)
    return [code for first, last in spans for code in range(int(first), int(last or first) + 1)]


@cache
def areas() -> pd.DataFrame:
    return pd.read_csv(DATA / "standin" / "areas.csv", comment="#")


@cache
def _factor(word: str) -> Factor:
    name, _, codes = word.partition("=")
    if codes:
        return Factor(name, np.isin(CODES, codes_in(codes)).astype(float))
    return Factor("AREAP", areas().set_index("AREAP")[name].reindex(CODES, fill_value=0).to_numpy())
