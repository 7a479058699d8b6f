"""One sampling experiment: its results, how far they lie from the original's, and its tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.chapters.chapter import Chapter
from replication.chapters.plots.curves import MEASURES, population_label
from replication.chapters.prose import say
from replication.estimation.overlap import Z
from replication.reading.published import published
from replication.scoring.equivalence import percent
from replication.scoring.samples import SMALLEST_SAMPLE, summarise

AS_PUBLISHED = "As published, on the 1991 SAR"
TABLES = [
    ("", "means", "means"),
    ("_sd", "sd", "standard deviations"),
    ("_mae", "mae", "mean absolute errors (the original's is the control)"),
    ("_mae_sd", "mae-sd", "standard deviations of the absolute errors"),
]


class Gap(NamedTuple):
    """How far a measure lies from the original's, over `cells` comparisons, and where it is worst.

    `similar` is None if noise could decide it, and `close` if noise could have changed it.
    """

    measure: str
    margin: float
    cells: int = 0
    higher: int = 0
    lower: int = 0
    similar: bool | None = None
    close: bool = False
    worst: float = np.nan
    fraction: float = np.nan
    population: str = ""


class Experiment:
    """The `scores` of samples from an "original" population and from others, by name.

    On data in the SAR's layout, the 2023 paper's `appendices` stand beside the results.
    """

    def __init__(
        self,
        chapter: Chapter,
        scores: Mapping[str, pd.DataFrame],
        method: str | None = None,
        appendices: str = "",
    ) -> None:
        self.chapter, self.results = chapter, summarise(scores, method)
        self.printed = printed(appendices) if appendices and chapter.has("sar1991") else None
        self.panels = self.beside(self.results, self.printed)

    def beside(self, ours: pd.DataFrame, theirs: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
        """Any printed figures, then ours, which thus lie above a figure's mark of its data."""
        here = {"Here, on simulated data" if self.chapter.simulated else "Here": ours}
        return here if self.printed is None or theirs is None else {AS_PUBLISHED: theirs} | here

    def gap(self, measure: str, margin: float) -> Gap:
        return largest_gap(self.results, measure, margin)

    def describe(self) -> None:
        """What the means rest on, and what they leave out."""
        results = self.results
        say(
            "samples.md",
            results=results,
            smallest=SMALLEST_SAMPLE,
            too_small=sorted(set(results.fraction[results.samples == 0])),
            partly=round((results.undefined_attacks * results.samples).sum()),
            beside_simulation=self.chapter.simulated and self.printed is not None,
        )

    def tables(self, name: str, heading: str, measures: Sequence[str]) -> None:
        """The paper's four kinds of table, folded. Ours come first, since wide tables scroll."""
        populations = [
            (title, population_label(name), rows.set_index("fraction"))
            for title, results in reversed(self.panels.items())
            for name, rows in results.groupby("population", sort=False)
        ]
        alike = [level for level, kinds in enumerate([self.panels, measures]) if len(kinds) == 1]
        for suffix, kind, caption in TABLES:
            parts = {
                (title, MEASURES[measure], population): rows[measure + suffix]
                for measure in measures
                for title, population, rows in populations
                if title != AS_PUBLISHED or measure + suffix in rows.dropna(axis=1, how="all")
            }
            table = pd.DataFrame(parts).sort_index().rename(index=percent).droplevel(alike, axis=1)
            table.index.name, digits = "Sampling fraction", ".4f" if suffix else ".3f"
            self.chapter.page.table(table, f"{name}-{kind}", f"{heading}: {caption}.", digits, True)


def largest_gap(results: pd.DataFrame, measure: str, margin: float) -> Gap:
    """Similar if every bias is within the margin, and not if one is beyond it by 1.96 errors."""
    rows = results[results.population != "original"].dropna(subset=f"{measure}_bias")
    if rows.empty:
        return Gap(MEASURES[measure], margin)
    bias, noise = rows[f"{measure}_bias"], Z * rows[f"{measure}_bias_se"]
    at = bias.abs().idxmax()
    within, beyond = abs(bias[at]) <= margin, any(bias.abs() - noise > margin)
    return Gap(
        MEASURES[measure],
        margin,
        cells=len(rows),
        higher=int((bias > 0).sum()),
        lower=int((bias < 0).sum()),
        similar=True if within else False if beyond else None,
        close=bool(abs(bias[at]) + noise[at] > margin) if within else not beyond,
        worst=bias[at],
        fraction=rows.fraction[at],
        population=population_label(rows.population[at]) if rows.population.nunique() > 1 else "",
    )


def printed(appendices: str) -> pd.DataFrame:
    """Appendices of the 2023 paper in the shape of results, with the biases that they imply."""
    long = pd.concat(published(f"elliot-appendix{letter}") for letter in appendices)
    long["fraction"] = (long.sample_pct / 100).round(6)
    long["column"] = (long.measure + "_" + long.statistic).str.removesuffix("_mean")
    wide = long.pivot_table("value", ["population", "fraction"], "column", sort=False)
    for measure in MEASURES.keys() & set(wide):
        wide[f"{measure}_bias"] = wide[measure].sub(wide.loc["original", measure], level=1)
    return wide.reset_index()
