"""A study file's tables, as functions of people. The original fixes their shape."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from replication.estimation.combinations import collapse
from replication.estimation.tables import Table, percentages
from replication.estimation.variables import as_categories, is_present
from replication.study import Study
from replication.study.analyses import TableSpec, select

MOST_VALUES = 120
"""A numeric variable with more distinct values than an age has is tabulated in tenths."""


def table_of(
    spec: TableSpec, original: pd.DataFrame, study: Study
) -> Callable[[pd.DataFrame], Table]:
    """Row percentages, with blanks as a category."""
    variables = [*spec.rows, spec.column]
    edges = {
        name: _tenths(original[name][is_present(original[name], study)])
        for name in variables
        if name in study.numeric and original[name].nunique() > MOST_VALUES
    }

    def estimate(people: pd.DataFrame) -> Table:
        frame = people.loc[select(people, spec.where) if spec.where else slice(None), variables]
        for name, cuts in edges.items():
            frame[name] = _banded(frame[name], cuts, study)
        cells, n = collapse(frame)
        keys = [as_categories(values) for _, values in cells.items()]
        return percentages(n.groupby(keys).sum().unstack(fill_value=0).sort_index(axis=1))

    return estimate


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
