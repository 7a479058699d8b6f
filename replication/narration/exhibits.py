"""Figures and tables of exhibits, drawn from an `Assessment` so that hidden cells stay hidden."""

from collections.abc import Collection, Sequence
from textwrap import fill, shorten

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from replication.narration import style
from replication.narration.prose import number
from replication.rating.severity import FATES, MODERATE, NO_EFFECT, SEVERE, Thresholds, average

ORIGINAL = "original"
MOST_ROWS, MOST_COLUMNS, PANELS_ACROSS = 40, 12, 6
LABEL_WIDTH, TWO_LINES = 52, 0.34  # characters, and inches for a label that wraps
SCORES = {"roe": "ROE", "cio_raab": "CIO", "cio_reiter": "CIO, Reiter"}


def dots(cells: pd.DataFrame, unit: str) -> Figure:
    """A panel for each column: the original's interval, above each method's mean and range."""
    rows, columns = _shown(cells, "row", MOST_ROWS), _shown(cells, "column", MOST_COLUMNS)
    methods = cells.method.unique()
    tiers = -(-len(columns) // PANELS_ACROSS)
    height = 1 + tiers * (0.35 + _height(rows, 0.04 + 0.075 * len(methods)))
    across = -(-len(columns) // tiers)
    figure = plt.figure(figsize=(style.WIDTH, height))
    for place, column in enumerate(columns):
        axis = figure.add_subplot(tiers, across, place + 1)
        panel = cells[cells.column == column]
        for order, method in enumerate(methods):
            one = panel[panel.method == method].set_index("row").reindex(rows)
            y = np.arange(len(rows)) + _offset(order, len(methods))
            interval = one.value - one.margin, one.value + one.margin
            low, high = interval if method == ORIGINAL else (one.least, one.most)
            look = _look(method, order)
            axis.hlines(y, low, high, color=look["color"], linewidth=1)
            axis.plot(one.value, y, linestyle="", markersize=3.5, clip_on=False, **look)
        axis.axvline(0, color=style.GREY, linewidth=0.8)
        axis.set_xlim(left=None if (panel.least < 0).any() else 0)
        ticks = MaxNLocator(3 if across > 3 else 6) if panel.value.notna().any() else NullLocator()
        axis.xaxis.set_major_locator(ticks)
        if len(columns) > 1:
            axis.set_title(fill(column, 64 // across, break_long_words=False), fontsize=8.5)
        _label_rows(axis, rows, named=place % across == 0, hidden=panel.row[panel.hidden])
    return _finish(figure, unit)


def bars(cells: pd.DataFrame, unit: str, baseline: float = 0) -> Figure:
    """One bar for each row and method, from `baseline`, with the range of the single releases."""
    rows, methods = cells.row.unique(), cells.method.unique()
    height = 1.25 + _height(rows, 0.05 + 0.075 * len(methods))
    figure, axis = plt.subplots(figsize=(style.WIDTH, height))
    for order, (method, one) in enumerate(cells.groupby("method", sort=False)):
        y = np.arange(len(rows)) + _offset(order, len(methods))
        look = _look(method, order)
        colours = {"color": look["color"], "label": look["label"]}
        axis.barh(y, one.value - baseline, 0.75 / len(methods), baseline, **colours)
        axis.hlines(y, one.least, one.most, color=style.INK, linewidth=0.7)
    axis.axvline(baseline, color=style.GREY, linewidth=0.8)
    axis.use_sticky_edges = not baseline
    _label_rows(axis, rows, named=True, hidden=cells.row[cells.hidden])
    return _finish(figure, unit)


def stacks(cells: pd.DataFrame, unit: str) -> Figure:
    """A panel for each method, in which each row is a bar divided among the columns."""
    rows, methods = cells.row.unique(), cells.method.unique()
    size = style.WIDTH, 1.3 + _height(rows, 0.19)
    figure, axes = plt.subplots(1, len(methods), figsize=size, sharex=True, squeeze=False)
    colours = [style.BLUE, style.YELLOW, style.RED, style.INK, style.SKY, style.PURPLE, style.GREEN]
    for axis, (method, panel) in zip(axes[0], cells.groupby("method", sort=False), strict=True):
        left = np.zeros(len(rows))
        for order, (column, one) in enumerate(panel.groupby("column", sort=False)):
            width, colour = one.value.fillna(0).to_numpy(), colours[order % len(colours)]
            axis.barh(range(len(rows)), width, left=left, color=colour, label=column)
            left += width
        axis.use_sticky_edges = False
        axis.set_title(_look(method, 0)["label"])
        axis.xaxis.set_major_locator(MaxNLocator(4))
        _label_rows(axis, rows, axis is axes[0, 0], panel.row[panel.hidden], "cells hidden")
    axes[0, 0].set_xlim(left=0)
    return _finish(figure, unit)


def retention(findings: pd.DataFrame, methods: Sequence[str], thresholds: Thresholds) -> Figure:
    """Every single release of every counted finding, against the bands of the severity rule."""
    singles = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    singles = singles[~singles.hidden]
    place = singles.groupby(["exhibit", "finding"], sort=False).ngroup()
    each = singles[~place.duplicated()]
    roomy = len(each) <= 14
    repeated = each.sentence.duplicated().any()
    labels = [
        fill(shorten(f"{row.exhibit}: " * int(repeated) + row.sentence, 135), 50)
        if roomy
        else f"{row.exhibit} ({row.finding}): {row.group}"
        for row in each.itertuples()
    ]
    height = 1.2 + _height(labels, 0.5 if roomy else 0.27)
    figure, axis = plt.subplots(figsize=(style.WIDTH, height))
    left, right = -0.5, max(2, thresholds.holds_to + 0.25)
    edges = left, thresholds.lost_below, thresholds.holds_from, thresholds.holds_to, right
    bands = ("lost", SEVERE), ("changes", MODERATE), ("holds", NO_EFFECT), ("changes", MODERATE)
    for low, high, (word, rating) in zip(edges, edges[1:], bands, strict=False):
        axis.axvspan(low, high, color=style.SEVERITY[rating], alpha=0.35, linewidth=0)
        axis.text((low + high) / 2, -0.55, word, ha="center", va="bottom", fontsize=8.5)
    for order, method in enumerate(methods):
        mine = singles.method == method
        x, y = singles.retention[mine].clip(left, right), place[mine] + _offset(order, len(methods))
        axis.plot(x, y, linestyle="", markersize=3.5, clip_on=False, **_look(method, order + 1))
    axis.set_xlim(left, right)
    _label_rows(axis, labels, named=True, hidden=[])
    for label, role in zip(axis.get_yticklabels(), each.role, strict=True):
        label.set_fontweight("bold" if role == "headline" else "normal")
    return _finish(figure, "Retention: the release's contrast over the original's")


def side_by_side(cells: pd.DataFrame) -> pd.DataFrame:
    """The exhibit as a table, with each method under the original. One column puts them abreast."""
    cells = cells.assign(method=[_look(method, 0)["label"] for method in cells.method])
    values = cells.value.astype(object).mask(cells.hidden, "hidden").to_numpy()
    keys = ["row", "column", "method"]
    ordered = [pd.Categorical(cells[key], cells[key].unique()) for key in keys]
    table = pd.Series(values, pd.MultiIndex.from_arrays(ordered, names=["", None, "Data"]))
    if cells.column.nunique() == 1:
        return table.droplevel(1).unstack().rename_axis(columns=None)
    return table.unstack(1)


def widest_gap(cells: pd.DataFrame, method: str, spec: str) -> str:
    """For a figure's alt text: the shown cell in which a method is furthest from the original."""
    values = cells.groupby(["row", "column", "method"]).value.mean().unstack()
    values = values.reindex(columns=[ORIGINAL, method]).dropna()
    if values.empty:
        return ""
    row, column = cell = (values[method] - values[ORIGINAL]).abs().idxmax()
    place = f"{row}, {column}" if cells.column.nunique() > 1 else row
    before, after = (number(value, spec) for value in values.loc[cell])
    return f"The widest gap for {method} is at {place}: {after}, against {before} in the original."


def scorecard(ratings: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Ratings and scores, averaged over exhibits within each value of `by`."""
    rows = {}
    for key, group in ratings.groupby(by, sort=False):
        row = {}
        for imputation, word in ("single", "Single"), ("multiple", "Pooled"):
            part = group[group.imputation == imputation]
            if len(part):
                row[word, "Rating"] = average(part.severity)
                row |= {(word, title): part[score].mean() for score, title in SCORES.items()}
        rows[key] = row
    table = pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows, names=by))
    table.columns = pd.MultiIndex.from_tuples(table.columns)
    return table.dropna(axis=1, how="all").rename_axis([name.capitalize() for name in by])


def _shown(cells: pd.DataFrame, axis: str, most: int) -> pd.Index:
    """The rows or columns in order; if there are too many to draw, those that moved most."""
    by_cell = cells.groupby(["row", "column"], sort=False).value
    moved = (by_cell.max() - by_cell.min()).groupby(axis, sort=False).max().fillna(-1)
    return moved.index[moved.rank(method="first", ascending=False) <= most]


def _look(method: str, order: int) -> dict:
    return {
        "color": style.SERIES.get(method, style.PURPLE),
        "marker": style.MARKERS[order % len(style.MARKERS)],
        "label": {ORIGINAL: "Original", "outside": "Your synthetic data"}.get(method, method),
    }


def _offset(order: int, series: int) -> float:
    return (order - (series - 1) / 2) * 0.75 / series


def _height(rows: Collection[str], each: float) -> float:
    wraps = any(len(row) > LABEL_WIDTH for row in rows)
    return len(rows) * max(each, TWO_LINES * wraps)


def _label_rows(
    axis: Axes, rows: Sequence[str], named: bool, hidden: Sequence[str], note: str = "hidden"
) -> None:
    labels = [
        row if "\n" in row else fill(row, LABEL_WIDTH, max_lines=2, placeholder="…") for row in rows
    ]
    axis.set_yticks(*((range(len(rows)), labels) if named else ([], [])), fontsize=8.5)
    axis.set_ylim(len(rows) - 0.5, -0.5)
    axis.tick_params(axis="y", length=0)
    between, across = np.arange(1, len(rows)) - 0.5, axis.get_yaxis_transform()
    axis.hlines(between, 0, 1, transform=across, color=style.LIGHT, linewidth=0.5)
    for place in np.flatnonzero(pd.Index(rows).isin(hidden)).tolist():
        axis.text(0.99, place, note, transform=across, ha="right", va="center", size=7)


def _finish(figure: Figure, unit: str) -> Figure:
    """The unit under the panels, and one legend over them."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=6, handletextpad=0.4)
    figure.axes[-1 - len(figure.axes) // 2].set_xlabel(unit)
    return figure
