"""Every paper or exhibit against every method."""

from textwrap import fill

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from replication.chapters.plots import style
from replication.rating.severity import FATES, SEVERE, SEVERITY, mean_severity
from replication.synthesis.methods import METHODS

PUBLISHED = "2020 paper,\nreal SAR"
FAMILIES = ("Synthesisers", "Controls", "Comparators", "Published")
LAYERS = {"single": "single", "multiple": "pooled"}
NAMES = {"outside": "Your data", "pram+suppression": "pram +\nsuppression"}


def severity_grid(ratings: pd.DataFrame, by: str = "paper_title") -> Figure:
    """Each value of `by`, averaged over its exhibits. Any `published_severity` stands apart."""
    import seaborn as sns

    if "published_severity" in ratings:
        printed = ratings.dropna(subset="published_severity")
        printed = printed.assign(method=PUBLISHED, severity=printed.published_severity)
        ratings = pd.concat([ratings, printed])
    cells = ratings.groupby([by, "imputation", "method"], sort=False).severity
    means = cells.agg(mean_severity).astype(SEVERITY)
    hides = (means < SEVERE) & (cells.max() == SEVERE)
    methods = sorted(ratings.method.unique(), key=lambda method: FAMILIES.index(_family(method)))
    rows = pd.MultiIndex.from_product([ratings[by].unique(), ratings.imputation.unique()])
    words = means.astype(str) + hides.map({True: "*", False: ""})
    codes, words = (each.unstack().reindex(rows)[methods] for each in (means.cat.codes, words))

    names, layers = rows.unique(0), ratings.imputation.nunique()
    figure, axis = plt.subplots(figsize=(style.WIDTH, 1.1 + 0.42 * len(names)))
    size = min(8.5, 59 / len(methods))
    look = {"cmap": list(style.SEVERITY.values()), "vmin": 0, "vmax": 3, "linewidths": 0.5}
    text = {"size": size, "color": style.INK}
    look |= {"xticklabels": False, "yticklabels": False, "cbar": False}
    sns.heatmap(codes, annot=words, fmt="", annot_kws=text, ax=axis, **look)
    labels = [fill(name, 22, max_lines=2, placeholder="…") for name in names]
    axis.set_yticks([layers * (n + 0.5) for n in range(len(names))], labels, size=8.5)
    axis.hlines(range(0, len(rows), layers), 0, len(methods), color="white", linewidth=4)
    if layers > 1:
        halves = [n + 0.5 for n in range(len(rows))]
        axis.set_yticks(halves, [LAYERS[layer] for _, layer in rows], minor=True, size=7)
    headings = [NAMES.get(method, method) for method in methods]
    axis.set_xticks([n + 0.5 for n in range(len(methods))], headings, size=size - 0.5, rotation=0)
    axis.tick_params(which="both", length=0, labeltop=True, labelbottom=False)
    axis.tick_params(axis="y", pad=34 if layers > 1 else 4)
    for family, places in pd.Series(range(len(methods)), methods).groupby(_family):
        above: dict = {"xytext": (0, 28), "textcoords": "offset points", "ha": "center"}
        axis.annotate(family, (places.mean() + 0.5, 0), size=8.5, weight="bold", **above)
        axis.axvline(places.min(), color="white", linewidth=6)
        if family == "Published":
            axis.axvline(places.min(), color=style.INK, linestyle="dashed", linewidth=0.9)
    note = "* The average hides an exhibit that is rated Severe." if hides.any() else ""
    axis.set_xlabel(note, loc="left", size=7.5)
    axis.set_ylabel("")
    return figure


def fate_bars(findings: pd.DataFrame) -> Figure:
    """How many counted findings hold, change and are lost in each method's average release."""
    singles = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    releases = singles.groupby("method", sort=False).release.nunique()
    totals = pd.crosstab(singles.method, singles.fate).reindex(releases.index, columns=FATES)
    means = totals.div(releases, axis=0).astype(float)
    figure, axis = plt.subplots(figsize=(style.WIDTH, 1.1 + 0.28 * len(means)))
    style.stacked_bars(axis, means.rename({"outside": "Your data"}).rename(columns=str.capitalize))
    axis.set_xlabel("Findings")
    axis.locator_params(axis="x", integer=True)
    return style.with_legend(figure)


def _family(method: str) -> str:
    kind = METHODS[method].kind if method in METHODS else "synthesiser"
    return "Published" if method == PUBLISHED else f"{kind.capitalize()}s"
