"""Every paper or exhibit against every method: the severity grid, and its tallies."""

from itertools import groupby
from textwrap import fill

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from replication.narration import style
from replication.narration.prose import listing
from replication.rating.severity import FATES, NOT_RATED, RATINGS, SEVERE, average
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


def rating_tally(ratings: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each method and imputation, how many values of `by` have each average rating."""
    averages = ratings.groupby(["method", "imputation", by], sort=False).severity.agg(average)
    counts = {key: part.value_counts() for key, part in averages.groupby(level=[0, 1], sort=False)}
    tally = pd.DataFrame(counts).reindex([*RATINGS, NOT_RATED]).fillna(0).astype(int).T
    tally = tally.rename_axis(index=["method", "imputation"], columns=None)
    return tally if tally[NOT_RATED].any() else tally.drop(columns=NOT_RATED)


def tally_in_words(counts: pd.Series) -> str:
    """One row of a tally, worst first: "3 Severe, 5 Moderate and 1 No effect"."""
    given = [rating for rating in (*reversed(RATINGS), NOT_RATED) if counts.get(rating)]
    if len(given) == 1:
        return f"{given[0]} throughout"
    return listing(f"{counts[rating]} {rating}" for rating in given)


def tallies_in_words(ratings: pd.DataFrame, by: str) -> str:
    """Every method's tally of single releases, for the grid's alt text."""
    tally = rating_tally(ratings, by).xs("single", level="imputation")
    each = (f"{method}, {tally_in_words(counts)}" for method, counts in tally.iterrows())
    return f"From single releases: {'; '.join(each)}."


def fate_bars(findings: pd.DataFrame) -> Figure:
    """How many counted findings hold, change and are lost in each method's average release."""
    singles = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    by_method = singles.groupby("method", sort=False)
    totals = by_method.fate.value_counts().unstack(fill_value=0)
    totals = totals.reindex(index=singles.method.unique(), columns=FATES, fill_value=0)
    means = totals.div(by_method.release.nunique(), axis=0).loc[totals.index]
    figure, axis = plt.subplots(figsize=(style.WIDTH, 1.1 + 0.28 * len(means)))
    names = [HEADINGS.get(method, method) for method in means.index]
    total, left = means.sum(axis=1).max(), 0 * means[FATES[0]]
    for fate, rating in zip(FATES, RATINGS, strict=True):
        colour = style.SEVERITY[rating]
        bars = axis.barh(names, means[fate], left=left, fc=colour, ec="w", label=fate.capitalize())
        labels = [f"{round(n, 1):g}" if n > total / 30 else "" for n in means[fate]]
        axis.bar_label(bars, labels, label_type="center", size=8.5)
        left = left + means[fate]
    axis.set(xlim=(0, total), ylim=(len(means) - 0.5, -0.5), xlabel="Findings")
    axis.locator_params(axis="x", integer=True)
    axis.tick_params(axis="y", length=0)
    figure.legend(loc="outside upper right", ncols=3)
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
            colour = style.SEVERITY[cell.rating]
            axis.add_patch(Rectangle((left + 0.02, top), 0.96, depth, fc=colour, ec="w", lw=0.5))
            middle = left + 0.5, top + depth / 2
            axis.text(*middle, cell.word, ha="center", va="center_baseline", size=size)
