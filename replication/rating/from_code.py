"""An analyst's own formulas and functions as exhibits."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.estimation.comparing import Analysis, estimated, quietly
from replication.estimation.estimates import Estimates
from replication.rating.findings import Exhibit

Written: TypeAlias = str | Analysis | Exhibit


def as_exhibits(written: Written | Sequence[Written], names: Mapping[str, Any]) -> list[Exhibit]:
    """A formula may use the caller's `names`."""
    exhibits: list[Exhibit] = []
    for number, each in enumerate(written if isinstance(written, list | tuple) else [written], 1):
        if not isinstance(each, Exhibit):
            name = each if isinstance(each, str) else getattr(each, "__name__", "<lambda>")
            if name in ("<lambda>", *(exhibit.name for exhibit in exhibits)):
                name = f"Analysis {number}"
            each = Exhibit(name, name, each)
        if isinstance(each.estimate, str):
            each = replace(each, estimate=_least_squares(each.estimate, names))
        elif not callable(each.estimate):
            raise InputError(
                f"Exhibit {number} is a {type(each.estimate).__name__}. Give a formula, or a "
                "function that takes a frame and fits the model, so that it can be fitted again."
            )
        exhibits.append(each)
    return exhibits


def columns_used(
    exhibits: Sequence[Exhibit], frame: pd.DataFrame, doubtful: Collection[str]
) -> list[str]:
    """Those of some columns without which an exhibit fails, or gives other estimates."""
    with quietly():
        truths = [estimated(exhibit.estimate, frame) for exhibit in exhibits]

    def needs(columns: Collection[str]) -> bool:
        rest = frame.drop(columns=list(columns))
        return not all(_gives(e, rest, truth) for e, truth in zip(exhibits, truths, strict=True))

    for exhibit, truth in zip(exhibits, truths, strict=True):
        if truth.scored.any() and _gives(exhibit, frame[:0], truth):
            raise InputError(
                f"{exhibit.name!r} gives the same estimates with no records at all. "
                "It must use the frame that it is given, not one from outside."
            )
    if not doubtful or not needs(doubtful):
        return []
    return [name for name in doubtful if needs([name])] or list(doubtful)


def _gives(exhibit: Exhibit, frame: pd.DataFrame, truth: Estimates) -> bool:
    try:
        with quietly():
            values = estimated(exhibit.estimate, frame).values
    except Exception:
        return False
    return values.shape == truth.values.shape and np.allclose(
        values, truth.values, rtol=1e-9, atol=0, equal_nan=True
    )


def _least_squares(formula: str, names: Mapping[str, Any]) -> Analysis:
    from patsy import ModelDesc
    from statsmodels.regression.linear_model import OLS

    outcome, tilde, _ = formula.partition("~")
    if not (outcome.strip() and tilde):
        raise InputError(f"{formula!r} is not a formula. Write one as 'outcome ~ predictors'.")
    terms = ModelDesc.from_formula(formula)
    factors = {f.code for term in terms.lhs_termlist + terms.rhs_termlist for f in term.factors}

    def fit(people: pd.DataFrame) -> Any:
        given = {"_model": OLS, "_formula": formula, "_people": _as_categories(people, factors)}
        try:
            # statsmodels looks names up where it is called, so the call is made among the user's.
            return eval("_model.from_formula(_formula, _people)", {"np": np, **names}, given).fit()
        except Exception as error:
            if isinstance(missing := error.__cause__, NameError):
                name = missing.name or str(missing).removeprefix("no data named ").split("'")[1]
                raise InputError(
                    f"{formula!r} uses {name!r}, which is not among the variables. "
                    + suggestion(name, people.columns)
                ) from None
            if "endog has evaluated to an array with multiple columns" in str(error):
                raise InputError(
                    f"A formula is fitted by least squares, so {outcome.strip()!r} must be one "
                    "number, not text, categories or true and false. For a yes or no, write "
                    "I(1 * (outcome == 'yes')); for another model, give a function that fits it."
                ) from None
            raise

    return fit


def _as_categories(people: pd.DataFrame, factors: Collection[str]) -> pd.DataFrame:
    """The same model, several times sooner: patsy reads other factors one record at a time."""
    kinds = {}
    for name, dtype in people.dtypes.items():
        uses = {code for code in factors if re.search(rf"\b{re.escape(name)}\b", code)}
        plain = {f"C({name})", name} if dtype == "str" else {f"C({name})"}
        if uses and uses <= plain and (dtype == "str" or dtype == np.int64):
            kinds[name] = "category"
    return people.astype(kinds)
