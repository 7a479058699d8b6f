"""Scores of samples, by sampling fraction.

*Results* have a row per `population` and `fraction`, as `scoring.summarise` gives them.
*Panels* map a title to results, so that the published ones stand beside ours and never among them.
"""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from replication.chapters.plots import style
from replication.scoring.equivalence import percent
from replication.synthesis.methods import METHODS

Panels = Mapping[str, pd.DataFrame]

MEASURES = {"utility": "Utility", "tcap": "TCAP", "marginal_tcap": "Marginal TCAP"}
STATISTICS = {"_mae": "MAE", "_bias": "bias"}
TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99)


def ru_map(panels: Panels) -> Figure:
    """Risk against utility, a point per fraction, with some of the original's labelled."""
    figure, axes = plt.subplots(
        1, len(panels), figsize=(style.WIDTH, 4.2), sharex=True, sharey=True, squeeze=False
    )
    for axis, (title, results) in zip(axes[0], panels.items(), strict=True):
        _lines(axis, results, "utility", "marginal_tcap")
        marked = results[(results.population == "original") & results.fraction.isin(TICKS)]
        for row in marked.dropna(subset=["utility", "marginal_tcap"]).itertuples():
            point = row.utility, row.marginal_tcap
            offset = (5, 0) if row.fraction == TICKS[-1] else (5, -10)
            axis.annotate(percent(row.fraction), point, offset, textcoords="offset points")
        axis.set(title=title * (len(panels) > 1), xlabel="Utility (1 is the whole population)")
        axis.margins(0.1)
    axes[0, 0].set_ylabel("Risk: marginal TCAP (0 is guessing)")
    return style.with_legend(figure)


def against_fraction(
    panels: Panels, measures: Sequence[str], statistic: str = "", margin: float = 0.0
) -> Figure:
    """Each measure's mean or "_mae", with bars of one SD, or its "_bias", with the margin."""
    shape = (len(measures), len(panels)) if len(panels) > 1 else (1, len(measures))
    figure, axes = plt.subplots(
        *shape,
        figsize=(style.WIDTH, 0.9 + 2.4 * shape[0]),
        sharex=True,
        sharey="row" if len(panels) > 1 else False,
        squeeze=False,
    )
    pairs = [(measure, title) for measure in measures for title in panels]
    for axis, (measure, title) in zip(axes.flat, pairs, strict=True):
        results, column = panels[title], measure + statistic
        if statistic == "_bias":
            axis.axhspan(-margin, margin, color=style.LIGHT, alpha=0.6, linewidth=0)
            axis.margins(y=0.12)
        if column in results:
            original = "Original (control)" if statistic == "_mae" else "Original"
            _lines(axis, results, "fraction", column, original)
        else:
            _note(axis, "Not tabulated in the paper")
        if title == next(iter(panels)):
            axis.set_ylabel(f"{MEASURES[measure]} {STATISTICS.get(statistic, '')}".strip())
        if len(panels) > 1 and measure == measures[0]:
            axis.set_title(title)
    for axis in axes[-1]:
        fraction_axis(axis)
    return style.with_legend(figure)


def fraction_axis(axis: Axes, label: str = "Sampling fraction (logit scale)") -> None:
    """Spread out both ends, where the design's fractions crowd together."""
    axis.set_xscale("logit")
    axis.set_xticks(TICKS, [percent(tick) for tick in TICKS])
    axis.xaxis.set_minor_locator(NullLocator())
    axis.set(xlim=(0.0005, 0.9955), xlabel=label)


def population_label(name: str) -> str:
    """`from_1pct` reads "From 1%". A method keeps its name."""
    return name if name in METHODS else name.replace("_", " ").replace("pct", "%").capitalize()


def _lines(axis: Axes, results: pd.DataFrame, x: str, y: str, original: str = "Original") -> None:
    """A line per population, with bars of one SD against the fraction. The original is in ink."""
    others = [name for name in results.population.unique() if name != "original"]
    for name, rows in results.dropna(subset=[x, y]).groupby("population", sort=False):
        place = others.index(name) if name in others else -1
        colour = style.SERIES.get(name, style.PALETTE[place % len(style.PALETTE)])
        marker = style.MARKERS[(place + 1) % len(style.MARKERS)]
        label, layer = (population_label(name), 2) if name in others else (original, 3)
        look: dict = {"color": colour, "marker": marker, "label": label, "zorder": layer}
        axis.plot(rows[x], rows[y], linewidth=1.1, markersize=3, **look)
        if x == "fraction" and f"{y}_sd" in rows:
            low, high = rows[y] - rows[f"{y}_sd"], rows[y] + rows[f"{y}_sd"]
            axis.vlines(rows[x], low, high, color=colour, linewidth=0.7, alpha=0.5)
    if not axis.lines:
        _note(axis, "Undefined for these data")
    axis.grid()


def _note(axis: Axes, words: str) -> None:
    axis.text(0.5, 0.5, words, ha="center", color=style.GREY, transform=axis.transAxes)
