"""Figures of exhibits, drawn from an `Assessment` so that hidden cells stay hidden."""

from collections.abc import Collection, Sequence
from itertools import cycle
from textwrap import fill, shorten

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from replication.chapters.plots import style
from replication.estimation.fitted import INTERCEPTS
from replication.estimation.overlap import Z
from replication.rating.severity import Thresholds

ORIGINAL = "original"
MOST_ROWS, MOST_COLUMNS, PANELS_ACROSS = 40, 12, 6
LABEL_WIDTH, TWO_LINES = 52, 0.34  # characters, and inches for a label that wraps
NAMES = {ORIGINAL: "Original", "outside": "Your synthetic data"}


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
        table = panel.pivot(index="row", columns="column", values="value")
        style.stacked_bars(axis, table.loc[rows, panel.column.unique()], cycle(colours), False)
        axis.use_sticky_edges = False
        axis.set_title(NAMES.get(method, method))
        axis.xaxis.set_major_locator(MaxNLocator(4))
        _label_rows(axis, rows, axis is axes[0, 0], panel.row[panel.hidden], "cells hidden")
    axes[0, 0].set_xlim(left=0)
    return _finish(figure, unit)


def retention(singles: pd.DataFrame, methods: Sequence[str], thresholds: Thresholds) -> Figure:
    """Every single release of every counted finding, against the bands of the severity rule."""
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
    bands = ("lost", 2), ("changes", 1), ("holds", 0), ("changes", 1)
    for low, high, (word, harm) in zip(edges, edges[1:], bands, strict=False):
        axis.axvspan(low, high, color=style.HARM[harm], alpha=0.35, linewidth=0)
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


def in_standard_errors(cells: pd.DataFrame) -> pd.DataFrame:
    """Terms in any units on one scale, without the intercept."""
    margins = cells[cells.method == ORIGINAL].set_index(["row", "column"]).margin
    errors = cells.join(margins.rename("unit"), on=["row", "column"]).unit / Z
    scaled = cells[["value", "margin", "least", "most"]].div(errors, axis=0)
    return cells.assign(**scaled)[(errors > 0) & ~cells.row.isin(INTERCEPTS)]


def _shown(cells: pd.DataFrame, axis: str, most: int) -> pd.Index:
    """The rows or columns in order; if there are too many to draw, those that moved most."""
    by_cell = cells.groupby(["row", "column"], sort=False).value
    moved = (by_cell.max() - by_cell.min()).groupby(axis, sort=False).max().fillna(-1)
    return moved.index[moved.rank(method="first", ascending=False) <= most]


def _look(method: str, order: int) -> dict:
    return {
        "color": style.SERIES.get(method, style.PALETTE[(3 + order) % len(style.PALETTE)]),
        "marker": style.MARKERS[order % len(style.MARKERS)],
        "label": NAMES.get(method, method),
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
    figure.axes[-1 - len(figure.axes) // 2].set_xlabel(unit)
    return style.with_legend(figure)
