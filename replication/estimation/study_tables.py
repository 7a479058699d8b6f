"""A study file's tables, as functions of people. The original fixes their shape."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from replication.estimation.combinations import collapse
from replication.estimation.tables import Table, averages, percentages
from replication.estimation.variables import as_categories, is_present, weights_of
from replication.study import Study
from replication.study.analyses import TableSpec, select

MOST_VALUES = 120
"""A numeric variable with more distinct values than an age has is tabulated in tenths."""


def table_of(
    spec: TableSpec, original: pd.DataFrame, study: Study
) -> Callable[[pd.DataFrame], Table]:
    """Row percentages or means, with blanks as a category."""
    variables = [*spec.rows] if spec.mean else [*spec.rows, spec.column]
    edges = {
        name: _tenths(original[name][is_present(original[name], study)])
        for name in variables
        if name in study.numeric and original[name].nunique() > MOST_VALUES
    }
    # The mean of a variable with two values is a percentage, so both are counted and protected.
    values = original[spec.mean][_used(original, spec, study)].unique() if spec.mean else ()
    lower = min(values) if len(values) == 2 else None

    def estimate(people: pd.DataFrame) -> Table:
        used = _used(people, spec, study)
        frame = people.loc[slice(None) if used.all() else used, variables]
        for name, cuts in edges.items():
            frame[name] = _banded(frame[name], cuts, study)
        if spec.mean or spec.weights:
            return _averaged(frame, people[used], spec, study, lower)
        cells, n = collapse(frame)
        keys = [as_categories(values) for _, values in cells.items()]
        return percentages(n.groupby(keys).sum().unstack(fill_value=0).sort_index(axis=1))

    return estimate


def mean_column(spec: TableSpec, study: Study) -> str:
    return f"Mean of {study.title_of(spec.mean)}"


def _used(people: pd.DataFrame, spec: TableSpec, study: Study) -> np.ndarray:
    used = select(people, spec.where) & (weights_of(people, spec.weights, study) > 0)
    return used & is_present(people[spec.mean], study).to_numpy() if spec.mean else used


def _averaged(
    groups: pd.DataFrame, people: pd.DataFrame, spec: TableSpec, study: Study, lower: float | None
) -> Table:
    w, y = weights_of(people, spec.weights, study), people[spec.mean] if spec.mean else 1
    each = {"n": 1, "w": w, "ww": w**2, "wy": w * y, "wwy": w**2 * y, "wwyy": (w * y) ** 2}
    keys = [as_categories(values) for _, values in groups.items()]
    frame = pd.DataFrame(each, people.index)
    if spec.mean:
        totals = frame.assign(low=y == lower).groupby(keys).sum()
        counts = pd.DataFrame({mean_column(spec, study): totals.n - totals.low, "": totals.low})
        counts = counts.iloc[:, : 1 if lower is None else 2]
        cells = totals[list(each)].to_numpy(float).T[:, :, None]
    else:
        totals = frame.groupby(keys).sum()
        grids = [totals[name].unstack(fill_value=0).sort_index(axis=1) for name in each]
        counts, cells = grids[0], np.array(grids, dtype=float)
    kind = "means" if spec.mean else "percentages"
    return averages(kind, counts, cells[1:3].sum(axis=2), cells[3:])


def _tenths(values: pd.Series) -> list[float]:
    """Deciles, rounded so that a band's name is not somebody's value."""
    deciles = values.quantile(np.arange(1, 10) / 10)
    width = np.ptp(deciles) or values.std()
    return sorted(set(deciles.round(1 - int(np.floor(np.log10(width))))))


def _banded(values: pd.Series, cuts: list[float], study: Study) -> pd.Series:
    names = [f"up to {cuts[0]:,.10g}", *(f"over {cut:,.10g}" for cut in cuts)]
    names[1:-1] = [f"{low} to {cut:,.10g}" for low, cut in zip(names[1:-1], cuts[1:], strict=True)]
    bands = pd.cut(values, [-np.inf, *cuts, np.inf], labels=names)
    for code in study.missing.get(str(values.name), ()):
        bands = bands.cat.add_categories([code]).mask(values == code, code)
    return bands
