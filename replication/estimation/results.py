"""A fitted statsmodels or linearmodels result, as estimates.

Those libraries give a number for a term that is absent, aliased or separated. Here it has none.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.estimation.design import RUNAWAY_ERROR
from replication.estimation.fitted import INTERCEPT, ONE_OUTCOME, FittedModel

KIND = "fitted"
NEAR_MAXIMUM = 0.01
"""An optimiser that gives up within this many standard errors of the maximum has found it."""


class NoConvergence(InputError):
    pass


class Parts(NamedTuple):
    """What the two libraries keep in different places."""

    values: pd.Series
    covariance: np.ndarray
    columns: pd.DataFrame
    """The regressors. A parameter such as a dispersion has none."""
    outcome: pd.Series
    linear: bool
    coding: dict[str, tuple]


def from_result(result: Any) -> FittedModel:
    """The coefficients under their own names, with the covariance that their author chose."""
    if hasattr(result, "cov_params") and hasattr(result, "model"):
        parts = _statsmodels(result)
    elif hasattr(result, "params") and hasattr(getattr(result, "model", None), "dependent"):
        parts = _linearmodels(result)
    else:
        advice = " Call `.fit()` on it." if hasattr(result, "fit") else ""
        raise InputError(
            "An analysis must return a fitted statsmodels or linearmodels result, or a table, "
            f"but this returned a {type(result).__name__}.{advice}"
        )
    return from_parts(parts)


def from_parts(parts: Parts) -> FittedModel:
    values, covariance, columns, outcome, linear, coding = parts
    names, terms = values.index, columns.columns
    if names.has_duplicates:
        raise InputError("Two of the model's terms have the same name. Give each its own.")
    x, y = columns.to_numpy(float), outcome.to_numpy(float)
    low, high = x.min(axis=0), x.max(axis=0)
    constant, indicator = (low == high) & (low != 0), ((x == low) | (x == high)).all(axis=0)
    marked = np.where(indicator & (low < high), x == high, x != 0)
    sides = np.array([y == y.max(), y != y.max()])
    split, everyone = sides.astype(float) @ marked, sides.sum(axis=1, keepdims=True)
    groups = records_behind(marked, indicator & (low < high))
    binary = len(np.unique(y)) == 2
    cells = np.where(indicator & ~constant, np.minimum(split, everyone - split), everyone).min(0)
    records = np.minimum(groups, cells) if binary else groups
    spread = pd.Series(np.where(indicator, high - low, 2 * x.std(axis=0)), terms).reindex(names)

    errors = pd.Series(np.diag(covariance), names) ** 0.5
    runaway = binary and not linear
    causes = {
        "no finite estimate": names[~np.isfinite(values + errors)],
        "separated": [*terms[cells == 0], *names[errors * spread > RUNAWAY_ERROR]] * runaway,
        "aliased": terms[~_identified(x)],
        "no records": terms[~x.any(axis=0)],
        ONE_OUTCOME: names if np.ptp(y) == 0 else [],
    }
    reasons: dict[Hashable, str] = {name: why for why, lost in causes.items() for name in lost}
    counts = pd.DataFrame(split.T, terms)
    counts.loc[INTERCEPT] = everyone[:, 0]
    return FittedModel(
        kind=KIND,
        values=values.to_frame(outcome.name),
        variances=(errors**2).to_frame(outcome.name),
        records=pd.Series(records, terms).reindex(names, fill_value=len(y)).to_frame(outcome.name),
        size=len(y),
        smallest_group=int(min(groups[groups > 0], default=0)),
        covariance=pd.DataFrame(covariance, names, names),
        reasons={},
        spread=spread,
        split=counts,
        intercepts=tuple(terms[constant]),
        coding=coding,
    ).without(reasons)


def _statsmodels(result: Any) -> Parts:
    model, values = result.model, np.asarray(result.params, dtype=float)
    covariance, y = _covariance(result), np.asarray(model.endog, dtype=float)
    names = [*map(str, getattr(result.params, "index", model.exog_names))]
    x, outcome, coding = model.exog, model.endog_names, _coding(model.data)
    if getattr(model, "exog_infl", None) is not None:
        x = np.column_stack([model.exog_infl, x])
    if hasattr(model, "model2"):  # A hurdle model: first whether any, and then how many.
        x = np.hstack([x, x * (y > 0)[:, None]])
    if values.ndim == 2:  # A multinomial model has an equation for each outcome but the first.
        levels = [*model._ynames_map.values()]
        names = [f"{name} for {level}" for level in levels[1:] for name in names]
        x = np.hstack([x * np.isin(y, (0, i))[:, None] for i in range(1, len(levels))])
        values, coding[""] = values.ravel(order="F"), tuple(levels)
    elif y.ndim > 1 and y.shape[1] > 1:
        raise InputError("The model has several outcomes. Rate one at a time.")
    if not isinstance(outcome, str):
        outcome, coding[""] = outcome[0], tuple(outcome)
    names += [f"par{i}" for i in range(len(values) - len(names))]
    return Parts(
        pd.Series(values, names[: len(values)]),
        covariance,
        pd.DataFrame(x, columns=names[: x.shape[1]]),
        pd.Series(y.ravel(), name=outcome),
        hasattr(model, "wendog"),
        coding,
    )


def _covariance(result: Any) -> np.ndarray:
    report = getattr(result, "mle_retvals", None) or {}
    converged = report.get("converged", True) and getattr(result, "converged", True)
    try:
        covariance = np.atleast_2d(np.asarray(result.cov_params(), dtype=float))
        if not converged:
            score = np.ravel(result.model.score(np.ravel(result.params, order="F")))
            converged = 0 <= score @ covariance @ score < NEAR_MAXIMUM**2
    except (ValueError, NotImplementedError):
        converged = False
    if not converged:
        raise NoConvergence("The fit did not converge, or gave no standard errors.")
    return covariance


def _coding(data: Any) -> dict[str, tuple]:
    """The levels of a formula's factors, from patsy or from formulaic."""
    spec: Any = getattr(data, "model_spec", None) or getattr(data, "design_info", None)
    if hasattr(spec, "factor_infos"):
        found = {factor.name(): info.categories for factor, info in spec.factor_infos.items()}
    else:
        states = getattr(spec, "encoder_state", {})
        found = {name: state.get("categories") for name, (_, state) in states.items()}
    return {name: tuple(levels) for name, levels in found.items() if levels is not None}


def _linearmodels(result: Any) -> Parts:
    def frame(data: Any) -> pd.DataFrame:
        return data.pandas if hasattr(data, "pandas") else data.dataframe

    model = result.model
    blocks = [frame(getattr(model, name)) for name in ("exog", "endog") if hasattr(model, name)]
    columns = pd.concat([block.reset_index(drop=True) for block in blocks], axis=1)
    outcome = frame(model.dependent).iloc[:, 0]
    return Parts(result.params, result.cov.to_numpy(), columns, outcome, True, {})


def _identified(x: np.ndarray) -> np.ndarray:
    """The columns that take no part in any exact relation among them."""
    lengths = np.linalg.norm(x, axis=0)
    _, sizes, directions = np.linalg.svd(np.linalg.qr(x / np.where(lengths, lengths, 1), "r"))
    rank = (sizes > 1e-11 * sizes[0]).sum()
    return np.linalg.norm(directions[rank:], axis=0) < 1e-6


def records_behind(marked: np.ndarray, indicator: np.ndarray) -> np.ndarray:
    """How few records each term rests on.

    Among indicators, a record in a group of k has a weight of 1/k in every coefficient that needs
    that group. So the largest weight finds a small reference group, or cell of an interaction.
    """
    records = marked.sum(axis=0).astype(float)
    design = np.column_stack([marked[:, indicator], np.ones(len(marked))])
    weights = design @ np.linalg.pinv(design.T @ design, 1e-12, hermitian=True)
    fewest = np.round(1 / np.abs(weights[:, :-1]).max(axis=0))
    having = records[indicator]
    records[indicator] = np.min([having, len(marked) - having, fewest], axis=0)
    return records
