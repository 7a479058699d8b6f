"""One look for every figure. The colours are Okabe and Ito's, safe for colour-blind readers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, GREY, LIGHT = "#222222", "#777777", "#DDDDDD"
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442")
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = PALETTE
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
WIDTH = 7.5
"""Inches. A figure of this width fills the page's column, with text at reading size."""
DPI = 150

SERIES = {"original": INK, "outside": RED, "bootstrap": GREY, "independent": SKY}
SERIES |= {"cart": BLUE, "cart-2020": ORANGE, "cart-rates": GREEN, "forest": PURPLE}
SEVERITY = {"Not rated": "#F2F2F2", "No effect": "#CFE6F5", "Moderate": "#FBE3A6"}
SEVERITY |= {"Severe": "#EE9B66"}
"""Backgrounds for dark text. They darken with severity, and the word is always written too."""
HARM = list(SEVERITY.values())[1:]
"""For the three ratings, or the three fates."""


def use() -> None:
    """Make the book's style matplotlib's default."""
    plt.style.use(["default", Path(__file__).with_name("book.mplstyle")])
    plt.rc("axes", prop_cycle=plt.cycler(color=PALETTE))


def stacked_bars(
    axis: Axes, table: pd.DataFrame, colours: Iterable[str] = HARM, numbers: bool = True
) -> None:
    """A bar for each row, from the top down, divided among the columns."""
    left, widest = pd.Series(0.0, table.index), table.sum(axis=1).max()
    for (name, widths), colour in zip(table.fillna(0).items(), colours, strict=False):
        look = {"color": colour, "edgecolor": "white" if numbers else None, "label": name}
        bars = axis.barh(range(len(table)), widths, left=left, **look)
        if numbers:
            labels = [f"{round(n, 1):g}" if n > widest / 30 else "" for n in widths]
            axis.bar_label(bars, labels, label_type="center", size=8.5)
        left += widths
    axis.set_yticks(range(len(table)), table.index)
    axis.set_ylim(len(table) - 0.5, -0.5)
    axis.tick_params(axis="y", length=0)


def with_legend(figure: Figure) -> Figure:
    """One legend over all the panels."""
    entries: dict[str, Any] = {}
    for axis in figure.axes:
        handles, labels = axis.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := axis.get_legend():
            legend.remove()
    figure.legend([*entries.values()], [*entries], loc="outside upper right", ncols=6)
    return figure
