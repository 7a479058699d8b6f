"""What every rating chapter does with its exhibits: rate them, save the results, and show them."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from replication.chapters import brief, narrative
from replication.chapters.chapter import Chapter
from replication.chapters.plots import exhibits as draw
from replication.chapters.prose import say
from replication.chapters.run import OUTSIDE
from replication.chapters.tallies import scorecard
from replication.errors import InputError
from replication.rating.assessment import assess
from replication.rating.findings import Exhibit
from replication.rating.severity import FATES, SEVERITY, Thresholds
from replication.reading.published import published
from replication.synthesis.methods import kind_of

KEYS = ["exhibit", "method", "imputation"]
DIGITS = {"percentages": ".1f", "counts": ",.0f", "index": ".0f", "means": ",.2f"}
MOST_IN_FULL = 4
"""With more exhibits than this, a narrative folds its supporting findings away."""


class Rated:
    """A chapter's exhibits under every method. Making one saves its rows of the result tables.

    `printed_as` is the paper's key in the 2020 paper's Tables 3 and 4, if it is there.
    """

    def __init__(
        self,
        chapter: Chapter,
        title: str,
        exhibits: Sequence[Exhibit],
        methods: Sequence[str],
        m: int,
        thresholds: Sequence[float] = (),
        printed_as: str | None = None,
    ) -> None:
        if len(thresholds) not in (0, 3) or not all(isinstance(t, Real) for t in thresholds):
            raise InputError("Give `thresholds` three numbers, such as [0.25, 0.5, 2], or none.")
        yours = [*chapter.run.outside]
        names = yours + [name for name in methods if name not in (OUTSIDE, *yours)]
        self.kinds = {name: kind_of(OUTSIDE if name in yours else name) for name in names or [""]}
        self.featured = self._of_kind("synthesiser") or names[:1]
        self.page, self.thresholds = chapter.page, Thresholds(*thresholds)
        typed = chapter.run.as_analysed
        self.assessment = assess(
            exhibits,
            typed(chapter.people),
            {name: map(typed, chapter.run.releases(name, m)) for name in self.kinds},
            chapter.study,
            thresholds=self.thresholds,
            protected=chapter.source.protected,
        )
        self.ratings, self.releases, self.findings, self.estimates = self.assessment
        self.printed = _printed(printed_as)
        self.facts: dict[str, Any] = {"data": chapter.source.kind, "methods": self.featured}
        self.facts["published"] = narrative.standings(self.printed)

        beside = self.printed.set_index(KEYS).add_prefix("published_")
        ratings = self.ratings.join(beside, on=KEYS).assign(paper_title=title)
        results = {"ratings": ratings, "releases": self.releases, "findings": self.findings}
        for table, frame in results.items():
            chapter.results.save(table, frame.assign(paper=chapter.name)[["paper", *frame]])

    def verdict(self) -> None:
        """The answer that opens the page."""
        facts = narrative.verdict_facts(self.assessment, self.featured)
        self.page.verdict("verdict.md", **self.facts | facts)

    def brief(self) -> None:
        """All of a short chapter: the verdict, a figure for each exhibit, and a few sentences."""
        brief.present(self.assessment, self.featured, self.page)

    def show(
        self,
        exhibit: str,
        unit: str,
        plot: Callable[..., Figure] = draw.dots,
        transpose: bool = False,
        **options: Any,
    ) -> None:
        """One exhibit, original beside synthetic: a figure, and its numbers folded underneath."""
        about = self.ratings[self.ratings.exhibit == exhibit].iloc[0]
        shown = self.estimates.method.isin([draw.ORIGINAL, *self.featured])
        cells = self.estimates[shown & (self.estimates.exhibit == exhibit)]
        if cells.value.isna().all():
            say(
                "{{ exhibit }} is not drawn, since it would reveal small groups of people.",
                exhibit=exhibit,
            )
            return
        if transpose:
            cells = cells.rename(columns={"row": "column", "column": "row"})
        name = f"exhibit-{list(self.ratings.exhibit.unique()).index(exhibit) + 1}"
        digits = DIGITS.get(about.kind, ".3g")
        facts: dict[str, Any] = self.facts | {"about": about, "cells": cells}
        facts |= {"unit": unit, "digits": digits}
        facts |= {"plot": plot.__name__, "widest": _widest_gap(cells, self.featured[0])}
        cut = cells.row.nunique() > draw.MOST_ROWS or cells.column.nunique() > draw.MOST_COLUMNS
        figure = plot(cells, unit, **options)
        self.page.figure(figure, name, "exhibit-caption.md", "exhibit-alt.md", cut=cut, **facts)
        self.page.table(_side_by_side(cells), name, "exhibit-table.md", digits, True, **facts)

    def narrate(self, exhibit: str) -> None:
        """Which of one exhibit's conclusions an analyst would still reach."""
        facts = narrative.exhibit_facts(self.assessment, exhibit, self.featured, self.thresholds)
        brief = self.ratings.exhibit.nunique() > MOST_IN_FULL
        say("narrative.md", brief=brief, **self.facts | facts)

    def retention(self) -> None:
        """Every release of every finding, beside the controls."""
        methods = list(dict.fromkeys(self.featured + self._of_kind("control")))
        counted = self.findings[self.findings.fate.isin(FATES) & self.findings.method.isin(methods)]
        singles, kept = (
            counted.query("imputation == 'single' and ~hidden and ~null"),
            narrative.kept(counted),
        )
        failing = kept[~kept[methods[0]]] if len(kept) else kept
        say("harm-or-noise.md", kept=kept, failing=failing, singles=singles, **self.facts)
        if len(singles):
            figure = draw.retention(singles, methods, self.thresholds)
            medians = singles.groupby("method", sort=False).retention.median()
            words = "retention-caption.md", "retention-alt.md"
            self.page.figure(figure, "retention", *words, singles=singles, medians=medians)

    def scores(self) -> None:
        """Every method's rating, ROE and CIO, under the published ones if there are any."""
        ratings, table = self.ratings, self.page.table
        both = pd.concat([self.printed.assign(method="published, on the real SAR"), ratings])
        table(scorecard(both, ["method"]), "ratings", "scores-caption.md", ".2f", ratings=ratings)
        pooled = ratings[ratings.method == self.featured[0]].dropna(subset="fallbacks")
        say("scores.md", comparators=self._of_kind("comparator"), pooled=pooled, **self.facts)
        if ratings.exhibit.nunique() > 1:
            each = scorecard(both, ["exhibit", "method"]).loc[ratings.exhibit.unique()]
            table(each, "exhibits", "**Each exhibit's ratings and scores.**", ".2f", fold=True)
        failed = ratings.query("imputation == 'single' and why != ''")
        if len(failed):
            failed = failed[["exhibit", "method", "estimated", "releases", "why"]]
            caption = "**Releases that did not give every estimate.** A missing estimate scores 0."
            table(failed.rename(columns=str.capitalize), "unestimated", caption, fold=True)

    def _of_kind(self, kind: str) -> list[str]:
        return [name for name in self.kinds if self.kinds[name] == kind]


def _printed(paper: str | None) -> pd.DataFrame:
    """A paper's rows of Tables 3 and 4, in the shape of our own ratings."""
    rows = pd.concat([published("taub-table3"), published("taub-table4")])
    rows = rows[rows.study == paper].set_index("item").rename_axis("exhibit")
    parts = [
        rows.filter(regex=f"_{end}$")
        .rename(columns=lambda name: name[:-3])
        .assign(method="cart-2020", imputation=imputation)
        for end, imputation in (("si", "single"), ("mi", "multiple"))
    ]
    return pd.concat(parts).reset_index().astype({"severity": SEVERITY})


def _side_by_side(cells: pd.DataFrame) -> pd.DataFrame:
    """The exhibit as a table, with each method under the original. One column puts them abreast."""
    cells = cells.replace({"method": draw.NAMES})
    values = cells.value.astype(object).mask(cells.hidden, "hidden").to_numpy()
    ordered = [pd.Categorical(key, key.unique()) for key in (cells.row, cells.column, cells.method)]
    table = pd.Series(values, pd.MultiIndex.from_arrays(ordered, names=["", None, "Data"]))
    if cells.column.nunique() == 1:
        return table.droplevel(1).unstack().rename_axis(columns=None)
    return table.unstack(1)


def _widest_gap(cells: pd.DataFrame, method: str) -> pd.DataFrame:
    """The shown cell in which a method is furthest from the original, if there is one."""
    values = cells.pivot_table("value", ["row", "column"], "method")
    values = values.reindex(columns=[draw.ORIGINAL, method]).dropna()
    return values.loc[(values[method] - values[draw.ORIGINAL]).abs().nlargest(1).index]
