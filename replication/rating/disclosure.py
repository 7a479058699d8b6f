"""What must not be shown of protected data: small cells, and whatever would give one back."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.estimation.estimates import Estimates
from replication.estimation.fitted import FittedModel
from replication.estimation.tables import Table
from replication.rating.findings import Finding, Group, Terms
from replication.study import SMALLEST_SHOWN


class Hidden(NamedTuple):
    """Masks over an exhibit's `records`."""

    cells: np.ndarray
    """No value is shown, from the original or from any release."""
    unnamed: np.ndarray
    """The row, column or term is itself rare, so its label is not shown either."""
    reason: str = ""
    """Why the whole exhibit is hidden, with its size, if it is."""


def hide(
    original: Estimates, findings: Iterable[Finding] = (), also: np.ndarray | bool = False
) -> Hidden:
    """The small cells, any in `also`, and their cover, which spares `findings` if it can."""
    counts = original.records.to_numpy(float)
    small = counts < SMALLEST_SHOWN
    cells = small | also
    if not cells.any():
        return Hidden(small, small)
    if isinstance(original, FittedModel):
        # With the intercept, the other terms and the overall rate would give a hidden one back.
        return Hidden(cells | original.records.index.isin(original.intercepts)[:, None], small)
    assert isinstance(original, Table)

    price = counts.copy()
    for finding in findings:
        assert not isinstance(finding.contrast, Terms)
        for groups in finding.contrast.sides:
            if not groups[0].outside:
                price[np.ix_(*map(Group.among, groups, original.records.axes))] += counts.sum()
    before, blocks = 0, _blocks(original)
    while cells.sum() > before:
        before = cells.sum()
        for rows in blocks:
            cells[rows] = _complement(counts[rows], price[rows], cells[rows])
    rare_rows, rare_columns = (counts.sum(axis) < SMALLEST_SHOWN for axis in (1, 0))
    return Hidden(cells, rare_rows[:, None] | rare_columns)


def blur_counts(counts: Any) -> Any:
    """Hide the small counts of a Series or frame, and round the rest, so that no sum gives one."""
    rounded = (counts / SMALLEST_SHOWN).round() * SMALLEST_SHOWN
    return rounded.mask((counts > 0) & (counts < SMALLEST_SHOWN))


def hide_sizes(ratings: pd.DataFrame, records: int) -> pd.DataFrame:
    """Without the sizes that are small, that leave out only a few records, or that are withheld."""
    sizes = ratings[["size", "smallest_group"]]
    few = (sizes < SMALLEST_SHOWN) | (records - sizes).isin(range(1, SMALLEST_SHOWN))
    few[ratings.withheld != ""] = True
    return ratings.assign(**sizes.mask(few))


def rests_on_hidden(finding: Finding, original: Estimates, hidden: Hidden) -> bool:
    """Whether a finding's numbers would say more about hidden cells than the margins do."""
    rows, columns = original.records.axes
    if hidden.reason:
        return True
    if isinstance(finding.contrast, Terms):
        return bool(hidden.cells[rows.isin(list(finding.contrast.weights))].any())
    assert isinstance(original, Table)
    counts = original.records.to_numpy()
    for row_group, column_group in finding.contrast.sides:
        inside, across = row_group.rows_of(original), column_group.among(columns)
        if not hidden.cells[inside][:, across].any():
            continue
        # A pooled share may take in a column's hidden cells only if it takes in all of them.
        cells = hidden.cells[:, across]
        splits = cells[inside].any(axis=0) & cells[~inside].any(axis=0)
        if len(rows) == 1:  # Its columns' totals are the cells themselves.
            splits = hidden.cells[:, ~across]
        pooled = counts[inside][:, across].sum()
        if splits.any() or min(pooled, counts[inside].sum() - pooled) < SMALLEST_SHOWN:
            return True
    return False


def _blocks(table: Table) -> list[np.ndarray]:
    """The sets of rows whose column totals a reader might know from elsewhere."""
    rows = table.records.index
    blocks = [np.flatnonzero(table.separate), *np.flatnonzero(~table.separate)[:, None]]
    if rows.nlevels > 1:
        for level in range(rows.nlevels):
            blocks += pd.Series(0, rows).groupby(level=level).indices.values()
    return blocks


def _complement(counts: np.ndarray, price: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Hide more cells, the cheapest that will do, so that the margins give none back."""
    cells = cells.copy()
    # One percentage can betray its row's base, and the other bases that of a rare row.
    gone = cells.all(axis=1)
    if not gone.all() and gone.any() and counts[gone].sum() < SMALLEST_SHOWN:
        cells[np.where(gone, np.inf, price.sum(axis=1)).argmin()] = True
    # Rows and columns together can pin a cell down, unless it is a corner of a hidden rectangle.
    marks = cells.astype(float)
    paths = marks @ (marks.T @ marks) - marks.sum(axis=0) - marks.sum(axis=1, keepdims=True) + 1
    for row, column in np.argwhere(cells & (paths == 0)):
        _hide_rectangle(cells, price, row, column)
    # Nor may a row or column leave a remainder that is one cell, or under ten records.
    for lines, costs, masks in ((counts, price, cells), (counts.T, price.T, cells.T)):
        for line in np.flatnonzero(masks.any(axis=1)):
            mask = masks[line]
            if not mask.all() and (mask.sum() == 1 or lines[line, mask].sum() < SMALLEST_SHOWN):
                _hide_rectangle(masks, costs, line, np.where(mask, np.inf, costs[line]).argmin())
    return cells


def _hide_rectangle(cells: np.ndarray, price: np.ndarray, row: np.intp, column: np.intp) -> None:
    """Hide a cell and the cheapest three that make a rectangle with it, if the table has any."""
    cells[row, column] = True
    if min(cells.shape) > 1:
        unpaid = np.where(cells, 0, price)
        cost = unpaid + unpaid[row] + unpaid[:, [column]]
        cost[row] = cost[:, column] = np.inf
        corner = np.unravel_index(cost.argmin(), cost.shape)
        cells[np.ix_([row, corner[0]], [column, corner[1]])] = True
