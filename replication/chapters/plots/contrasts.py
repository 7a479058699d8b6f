"""Each finding's contrast in its own units, in the original and in every release."""

from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from replication.chapters.plots import style
from replication.estimation.overlap import Z

MOST_ACROSS = 3


def contrasts(singles: pd.DataFrame, title: str) -> Figure:
    """A panel for each finding of one exhibit, with a row of marks for each method."""
    findings, methods = singles.groupby("finding", sort=False), singles.method.unique()
    tiers = -(-len(findings) // MOST_ACROSS)
    across = -(-len(findings) // tiers)
    figure = plt.figure(figsize=(style.WIDTH, 0.6 + tiers * (0.7 + 0.2 * len(methods))))
    for place, (_, found) in enumerate(findings):
        axis, first = figure.add_subplot(tiers, across, place + 1), found.iloc[0]
        original, margin = first.original, Z * abs(first.original / first.z)
        low, high = min(0, original - margin), max(0, original + margin)
        # A weak instrument can throw an estimate anywhere.
        x = found.released.clip(1.5 * low - 0.5 * high, 1.5 * high - 0.5 * low)
        axis.axvspan(original - margin, original + margin, color=style.LIGHT, linewidth=0)
        axis.axvline(original, color=style.INK, linewidth=1)
        axis.axvline(0, color=style.GREY, linewidth=0.8, linestyle=":")
        for row, method in enumerate(methods):
            mine, colour = x[found.method == method], style.SERIES.get(method, style.PURPLE)
            y = row + np.linspace(-0.3, 0.3, len(mine) + 2)[1:-1]
            axis.plot(mine, y, "o", color=colour, markersize=3, alpha=0.8)
        axis.set_yticks(range(len(methods)), methods)
        axis.set_ylim(len(methods) - 0.5, -0.5)
        axis.tick_params(axis="y", length=0, labelleft=place % across == 0)
        axis.xaxis.set_major_locator(MaxNLocator(4))
        name = first.subject if first.compares == "terms" else first.sentence
        weight = "bold" if first.role == "headline" else "normal"
        axis.set_title(fill(name, 78 // across), fontsize=9, fontweight=weight)
    figure.suptitle(title, fontsize=10)
    return figure
