"""The severity grid: every paper or exhibit against every method, with the word in each cell."""

from itertools import groupby
from textwrap import fill

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from replication.narration import style
from replication.rating.severity import SEVERE, average
from replication.synthesis.methods import METHODS

PUBLISHED = "published"
FAMILIES = {"synthesiser": "Synthesisers", "control": "Controls", "comparator": "Comparators"}
HEADINGS = {"outside": "Your data", PUBLISHED: "2020 paper,\nreal SAR"}
LAYERS = {"single": "single", "multiple": "pooled"}
HIDES_A_LOSS = "*"


def severity_grid(ratings: pd.DataFrame, by: str = "paper_title") -> Figure:
    """A row for each value of `by`, averaged over its exhibits: single above, pooled below.

    A method with one release fills its whole cell. Any `published_severity` stands apart.
    """
    cells = _cells(ratings, by)
    rows = list(ratings[by].unique())
    families = [*FAMILIES.values(), "Published"]
    methods = sorted(cells.method.unique(), key=lambda method: families.index(_family(method)))
    starred = cells.word.str.endswith(HIDES_A_LOSS).any()
    layered = (cells.imputation == "multiple").any()
    height = len(rows) + 1.7 + 0.6 * starred
    figure, axis = plt.subplots(figsize=(style.WIDTH, 0.3 + 0.42 * height))
    left, size = 0.0, min(8.5, 59 / len(methods))
    for family, members in groupby(methods, _family):
        left += 0.45 * (family == "Published")
        start = left
        for method in members:
            _column(axis, cells[cells.method == method], rows, left, size)
            left += 1
        axis.text((start + left) / 2, -1.15, family, ha="center", size=8.5, weight="bold")
        axis.hlines(-1, start + 0.03, left - 0.03, color=style.GREY, linewidth=0.8)
        if family == "Published":
            axis.vlines(start - 0.3, -1.5, len(rows), style.INK, "dashed", linewidth=0.9)
        left += 0.15
    names = [fill(row, 20, max_lines=3, placeholder="…") for row in rows]
    axis.set_yticks([place + 0.5 for place in range(len(rows))], names, size=8.5)
    if layered:
        halves = [half / 2 + 0.25 for half in range(2 * len(rows))]
        words = [*LAYERS.values()] * len(rows)
        axis.set_yticks(halves, words, minor=True, size=7, color=style.GREY)
    if starred:
        note = f"{HIDES_A_LOSS} The average hides an exhibit that is rated Severe."
        axis.text(0, len(rows) + 0.5, note, size=7.5)
    axis.tick_params(which="both", length=0)
    axis.tick_params(which="major", pad=34 if layered else 4)
    axis.set(xlim=(0, left - 0.1), ylim=(height - 1.7, -1.7), xticks=[], frame_on=False)
    return figure


def _cells(ratings: pd.DataFrame, by: str) -> pd.DataFrame:
    if "published_severity" in ratings:
        printed = ratings.dropna(subset="published_severity")
        printed = printed.assign(method=PUBLISHED, severity=printed.published_severity)
        ratings = pd.concat([ratings, printed])
    cells = []
    for key, exhibits in ratings.groupby([by, "method", "imputation"], sort=False).severity:
        rating = average(exhibits)
        hides = rating != SEVERE and SEVERE in set(exhibits)
        cells.append((*key, rating, rating + HIDES_A_LOSS * hides))
    return pd.DataFrame(cells, columns=["row", "method", "imputation", "rating", "word"])


def _family(method: str) -> str:
    if method == PUBLISHED:
        return "Published"
    return FAMILIES[METHODS[method].kind if method in METHODS else "synthesiser"]


def _column(axis: Axes, cells: pd.DataFrame, rows: list[str], left: float, size: float) -> None:
    method = cells.method.iloc[0]
    heading = HEADINGS.get(method, method.replace("+", " +\n"))
    axis.text(left + 0.5, -0.12, heading, ha="center", va="bottom", size=size - 0.5)
    for place, row in enumerate(rows):
        layers = cells[cells.row == row].sort_values("imputation", ascending=False)
        if layers.empty:
            axis.text(left + 0.5, place + 0.5, "–", ha="center", va="center", size=size)
        for layer, cell in enumerate(layers.itertuples()):
            depth = 0.9 / len(layers)
            top = place + 0.05 + layer * depth
            colours = {"facecolor": style.SEVERITY[cell.rating], "edgecolor": "white"}
            axis.add_patch(Rectangle((left + 0.02, top), 0.96, depth, linewidth=0.5, **colours))
            middle = left + 0.5, top + depth / 2
            axis.text(*middle, cell.word, ha="center", va="center_baseline", size=size)
