"""The figures, tables and sentences that the chapters on sampling share.

*Results* have a row per `population` and `fraction`, as `scoring.summarise` gives them.
*Panels* map a title to results, so that the published ones stand beside ours and never among them.
"""

from collections.abc import Iterator, Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from replication.narration import style
from replication.narration.prose import count, listing
from replication.reading.published import published
from replication.scoring.equivalence import percent
from replication.scoring.samples import SMALLEST_SAMPLE, sample_size
from replication.synthesis.methods import METHODS

Panels = Mapping[str, pd.DataFrame]

AS_PUBLISHED = "As published, on the 1991 SAR"
MEASURES = {"utility": "Utility", "tcap": "TCAP", "marginal_tcap": "Marginal TCAP"}
STATISTICS = {"_mae": "MAE", "_bias": "bias"}
TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99)


def small_sources(records: int, sources: Sequence[float]) -> str:
    """Which source samples were too small to use, if any."""
    small = [percent(f) for f in sources if sample_size(records, f) < SMALLEST_SAMPLE]
    words = f"Source samples of {listing(small)} hold fewer than {SMALLEST_SAMPLE} records"
    return f"{words}, which is too small to synthesise from." if small else ""


def unscored(results: pd.DataFrame) -> str:
    """What the means leave out: samples too small to score, and undefined scores."""
    scored = int(results.samples.sum())
    words = [f"The figures below rest on {count(scored, 'sample')}."]
    if small := sorted(set(results.fraction[results.samples == 0])):
        words.append(
            f"Samples of {listing(map(percent, small))} hold fewer than {SMALLEST_SAMPLE} records, "
            "which is too small to score."
        )
    partly = round((results.undefined_attacks * results.samples).sum())
    if undefined := int(results.undefined_samples.sum()):
        words.append(f"TCAP is undefined in {undefined:,} of them, which its means leave out.")
    if partly:
        words.append(
            f"On {count(partly, 'occasion')} a set of keys gave no inference about a target, "
            "and was left out of that sample's TCAP."
        )
    if scored and not (partly or undefined):
        words.append("TCAP is defined for every set of keys and every target in all of them.")
    if scored and results.cio.isna().all():
        words.append("No model could be estimated, so utility is the ratios of counts alone.")
    return " ".join(words)


def beside(ours: pd.DataFrame, theirs: pd.DataFrame | None, simulated: bool) -> Panels:
    """Any printed results, then ours, which thus lie above a figure's mark of its data."""
    here = {"Here, on simulated data" if simulated else "Here": ours}
    return here if theirs is None else {AS_PUBLISHED: theirs} | here


def reading_note(panels: Panels, simulated: bool) -> str:
    """A warning, where simulated results stand beside the printed ones."""
    note = (
        "The published results stand beside ours for reference only. Ours come from invented "
        "people, fitted to some of the census figures that the paper prints, so a likeness does "
        "not confirm the paper, and a difference does not refute it."
    )
    return note if simulated and AS_PUBLISHED in panels else ""


def printed(*appendices: str) -> pd.DataFrame:
    """Appendices of the 2023 paper in the shape of results, with the biases that they imply."""
    long = pd.concat(published(f"elliot-appendix{letter}") for letter in appendices)
    long["fraction"] = (long.sample_pct / 100).round(6)
    long["column"] = (long.measure + "_" + long.statistic).str.removesuffix("_mean")
    wide = long.pivot_table("value", ["population", "fraction"], "column", sort=False)
    for measure in MEASURES.keys() & set(wide):
        wide[f"{measure}_bias"] = wide[measure].sub(wide.loc["original", measure], level=1)
    return wide.reset_index()


def population_label(name: str) -> str:
    """`from_1pct` reads "From 1%". A method keeps its name."""
    return name if name in METHODS else name.replace("_", " ").replace("pct", "%").capitalize()


def appendix(
    panels: Panels, measures: Sequence[str]
) -> Iterator[tuple[str, str, str, pd.DataFrame]]:
    """The name, caption, number format and contents of each of the paper's four kinds of table."""
    for suffix, name, caption, digits in [
        ("", "means", "means", ".3f"),
        ("_sd", "sd", "standard deviations", ".4f"),
        ("_mae", "mae", "mean absolute errors (the original's is the control)", ".4f"),
        ("_mae_sd", "mae-sd", "standard deviations of the absolute errors", ".4f"),
    ]:
        parts = {
            (title, MEASURES[measure], population_label(population)): rows[measure + suffix]
            for title, results in reversed(list(panels.items()))  # ours first: wide tables scroll
            for measure in measures
            if measure + suffix in results
            for population, rows in results.set_index("fraction").groupby("population", sort=False)
            if title != AS_PUBLISHED or rows[measure + suffix].notna().any()
        }
        table = (
            pd.DataFrame(parts).sort_index().rename(index=percent).rename_axis("Sampling fraction")
        )
        alike = [level for level, kinds in enumerate([panels, measures]) if len(kinds) == 1]
        yield name, caption, digits, table.droplevel(alike, axis=1)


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
    return _with_legend(figure)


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
            control = "Original (control)" if statistic == "_mae" else None
            _lines(axis, results, "fraction", column, f"{column}_sd", control)
        else:
            _note(axis, "Not tabulated in the paper")
        if title == next(iter(panels)):
            axis.set_ylabel(f"{MEASURES[measure]} {STATISTICS.get(statistic, '')}".strip())
        if len(panels) > 1 and measure == measures[0]:
            axis.set_title(title)
    for axis in axes[-1]:
        fraction_axis(axis)
    return _with_legend(figure)


def fraction_axis(axis: Axes, label: str = "Sampling fraction (logit scale)") -> None:
    """Spread out both ends, where the design's fractions crowd together."""
    axis.set_xscale("logit")
    axis.set_xticks(TICKS, [percent(tick) for tick in TICKS])
    axis.xaxis.set_minor_locator(NullLocator())
    axis.set(xlim=(0.0005, 0.9955), xlabel=label)


def _lines(
    axis: Axes, results: pd.DataFrame, x: str, y: str, spread: str = "", original: str | None = None
) -> None:
    """A line per population: the original in ink, and the others in the palette's order."""
    others = [name for name in results.population.unique() if name != "original"]
    for name, rows in results.dropna(subset=[x, y]).groupby("population", sort=False):
        label, place = population_label(name), others.index(name) if name in others else -1
        colour = style.SERIES.get(name, style.PALETTE[place % len(style.PALETTE)])
        axis.plot(
            rows[x],
            rows[y],
            label=original if original and name == "original" else label,
            color=colour,
            linewidth=1.1,
            marker=style.MARKERS[(place + 1) % len(style.MARKERS)],
            markersize=3,
            zorder=3 if name == "original" else 2,
        )
        if spread in rows:
            low, high = rows[y] - rows[spread], rows[y] + rows[spread]
            axis.vlines(rows[x], low, high, color=colour, linewidth=0.7, alpha=0.5)
    if not axis.lines:
        _note(axis, "Undefined for these data")
    axis.grid()


def _note(axis: Axes, words: str) -> None:
    axis.text(0.5, 0.5, words, ha="center", color=style.GREY, transform=axis.transAxes)


def _with_legend(figure: Figure) -> Figure:
    lines = {line.get_label(): line for axis in figure.axes for line in axis.lines}
    if lines:
        figure.legend(handles=lines.values(), loc="outside upper center", ncols=min(len(lines), 6))
    return figure
