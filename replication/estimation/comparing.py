"""Run an analysis on a release, and keep only what means the same as in the original."""

import io
import re
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import pandas as pd

from replication.estimation.estimates import Estimates
from replication.estimation.fitted import FittedModel
from replication.estimation.results import KIND, NoConvergence, from_result
from replication.workers import one_blas_thread

Analysis = Callable[[pd.DataFrame], Any]
LEVEL = re.compile(r"\[T\..*?\](?=:|$)")
SHIFTED = "its reference level changed"


def estimated(analysis: Analysis, people: pd.DataFrame) -> Estimates:
    """The analysis gets a frame of its own, which it may alter."""
    result = analysis(people.copy(deep=False))
    return result if isinstance(result, Estimates) else from_result(result)


def repeated(analysis: Analysis, release: pd.DataFrame, original: Estimates) -> Estimates:
    """A fit that fails gives no estimates. Its own message might quote a record, so is not kept."""
    if original.kind != KIND:
        return estimated(analysis, release)
    assert isinstance(original, FittedModel)
    try:
        with quietly():
            model = estimated(analysis, release)
    except Exception as error:
        failed = isinstance(error, NoConvergence)
        why = "no convergence" if failed else f"the fit raised {type(error).__name__}"
        return original.without(dict.fromkeys(original.values.index, why))
    assert isinstance(model, FittedModel)
    return model.without(_changed(original, model))


@contextmanager
def quietly() -> Iterator[None]:
    """What a fit prints or warns of is seen once, on the original.

    On so few columns, BLAS's threads cost more than they save.
    """
    with (
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(io.StringIO()),
        one_blas_thread(),
    ):
        yield


def _changed(original: FittedModel, model: FittedModel) -> dict[Hashable, str]:
    """The terms whose meaning may have changed, because a level has come or gone."""
    before, after = original.values.index, model.values.index
    differing = before.symmetric_difference(after)
    if original.coding.get("") != model.coding.get("") or not all(map(LEVEL.search, differing)):
        return dict.fromkeys(after, "the model's terms changed")
    factors = {name: frozenset(LEVEL.sub("", name).split(":")) for name in (*before, *after)}
    shifted = {
        factor
        for factor, levels in original.coding.items()
        if _unnamed(factor, levels, before) != _unnamed(factor, model.coding.get(factor, ()), after)
    }
    # Where the levels are not known, a term that has gone may have become the reference.
    if not original.coding:
        shifted = {factor for name in differing for factor in factors[name]}
    # A main effect is measured at the reference level of whatever it interacts with.
    crossed = [each for each in factors.values() if each & shifted]
    lost = [name for name in after if any(factors[name] <= each for each in crossed)]
    return dict.fromkeys([*lost, *model.intercepts] if shifted else [], SHIFTED)


def _unnamed(factor: str, levels: tuple, terms: pd.Index) -> list:
    """A factor's reference level: the one that no term names."""
    return [level for level in levels if not any(f"{factor}[T.{level}]" in term for term in terms)]
