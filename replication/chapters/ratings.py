"""What every rating chapter does with its exhibits: rate them, save the results, and show them."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from replication.chapters.chapter import Chapter
from replication.chapters.run import OUTSIDE
from replication.errors import InputError, suggestion
from replication.narration import exhibits as draw
from replication.narration import severity as words
from replication.narration.prose import count, listing, number, say, text
from replication.rating.assessment import assess
from replication.rating.findings import Exhibit
from replication.rating.severity import FATES, NOT_RATED, Thresholds
from replication.reading.published import published
from replication.synthesis.methods import METHODS

PAPERS_METHOD = "cart-2020"
PRINTED = "published, on the real SAR"
KEYS = {
    draw.dots: "Lines are the original's 95% interval, and the range of a method's releases.",
    draw.bars: "Each method's bar is the mean of its releases, and the line is their range.",
    draw.stacks: "Each method's panel is the mean of its releases.",
}
CONTROLS = {
    words.NOISE: " `bootstrap` only resamples the original.",
    words.NO_ASSOCIATION: " `independent` destroys every association.",
}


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
        names = chapter.methods(list(dict.fromkeys(methods)))
        for name in names or [""]:
            if name not in {*METHODS, OUTSIDE}:
                raise InputError(f"There is no method {name!r}. {suggestion(name, METHODS)}")
        if len(thresholds) not in (0, 3) or not all(isinstance(t, Real) for t in thresholds):
            raise InputError("Give `thresholds` three numbers, such as [0.25, 0.5, 2], or none.")
        kinds = {name: METHODS[name].kind if name in METHODS else "synthesiser" for name in names}
        self.chapter, self.thresholds = chapter, Thresholds(*thresholds)
        self.featured = [name for name in names if kinds[name] == "synthesiser"] or names[:1]
        self.controls = [name for name in names if kinds[name] == "control"]
        self.comparators = [name for name in names if kinds[name] == "comparator"]
        self.assessment = assess(
            exhibits,
            chapter.people,
            {name: chapter.releases(name, m) for name in names},
            chapter.study,
            thresholds=self.thresholds,
            protected=chapter.source.protected,
            ordinary=self.comparators,
        )
        self.ratings, self.releases, self.findings, self.estimates = self.assessment
        self.printed = _printed(printed_as)
        keys = ["exhibit", "method", "imputation"]
        beside = self.printed.set_index(keys).add_prefix("published_")
        ratings = self.ratings.join(beside, on=keys).assign(paper_title=title)
        results = {"ratings": ratings, "releases": self.releases, "findings": self.findings}
        for table, frame in results.items():
            chapter.save(table, frame.assign(paper=chapter.name)[["paper", *frame]])

    def verdict(self) -> None:
        """The answer that opens the page."""
        self.chapter.verdict(f"{words.verdict(self.assessment, self.featured)}\n\n{self._beside()}")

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
            say(f"{text(exhibit)} is not drawn, since it would reveal small groups of people.")
            return
        if transpose:
            cells = cells.rename(columns={"row": "column", "column": "row"})
        name = f"exhibit-{list(self.ratings.exhibit.unique()).index(exhibit) + 1}"
        caption = f"**{text(exhibit)}.**"
        if about.title.lower() != exhibit.lower():
            caption += f" {text(about.title)}."
        if pd.notna(about["size"]):
            records = "simulated record" if self.chapter.simulated else "original record"
            caption += f" It rests on {count(about['size'], records)}."
        caption += f" {KEYS.get(plot, '')}"
        if plot is draw.dots and cells.column.nunique() > 1:
            caption += " Each panel has its own scale."
        large = cells.row.nunique() > draw.MOST_ROWS or cells.column.nunique() > draw.MOST_COLUMNS
        if large and plot is draw.dots:
            caption += " Only the rows and columns that moved most are drawn."
        if cells.hidden.any():
            caption += " Small cells, and what would reveal one here or elsewhere, are hidden."
        spec = {"percentages": ".1f", "counts": ",.0f", "index": ".0f"}.get(about.kind, ".3g")
        alt = f"{about.title}: the original beside {listing(self.featured)}. The axis is “{unit}”. "
        alt += draw.widest_gap(cells, self.featured[0], spec)
        self.chapter.figure(plot(cells, unit, **options), name, caption, alt)
        origin = ", from the simulation" * self.chapter.simulated
        numbers = f"**{text(exhibit)}** in numbers{origin}. {text(unit)}; releases are pooled."
        self.chapter.table(draw.side_by_side(cells), name, numbers, spec, fold=True)

    def narrate(self, exhibit: str) -> None:
        """Which of one exhibit's conclusions an analyst would still reach."""
        for reason in set(self.ratings.withheld[self.ratings.exhibit == exhibit]) - {""}:
            say(f"{text(exhibit)} is rated, but its numbers are hidden: {text(reason)}.")
        brief = self.ratings.exhibit.nunique() > 4
        say(words.narrative(self.assessment, exhibit, self.featured, self.chapter.simulated, brief))

    def retention(self) -> None:
        """Every release of every finding, beside the controls."""
        shown = self.findings.fate.isin(FATES) & ~self.findings.hidden
        lead = words.harm_or_noise(self.findings, self.featured)
        say(lead if shown.any() else f"{lead}\nThere is no counted finding that can be drawn.")
        if not shown.any():
            return
        methods = list(dict.fromkeys(self.featured + self.controls))
        singles = self.findings[shown & (self.findings.imputation == "single")]
        median = singles.groupby("method").retention.median()
        medians = (f"{number(median[method])} for {method}" for method in methods)
        self.chapter.figure(
            draw.retention(self.findings, methods, self.thresholds),
            "retention",
            "**How much of each finding a single release keeps.** Each mark is one release, and 1 "
            "is the original. Headline findings are in bold; marks off the axis sit at its edge."
            + " A release with no estimate has no mark, and counts as lost."
            * bool(singles.retention[singles.method.isin(methods)].isna().any())
            + "".join(CONTROLS.get(name, "") for name in self.controls),
            "A row of marks for each finding and method, over bands for lost, changed and held. "
            f"The median retention is {listing(medians)}.",
        )

    def scores(self) -> None:
        """Every method's rating, ROE and CIO, under the published ones if there are any."""
        both = pd.concat([self.printed.assign(method=PRINTED), self.ratings])
        several = self.ratings.exhibit.nunique() > 1
        caption = "**Ratings and scores" + ", averaged over the exhibits" * several
        caption += ".** “Single” scores each release and averages; “pooled” combines the releases "
        caption += "first."
        if self.ratings.cio_raab.notna().any():
            caption += " CIO uses Raab's variance unless it says Reiter's."
        self.chapter.table(draw.scorecard(both, ["method"]), "ratings", caption, ".2f")
        say(self._remarks())
        if several:
            order = {name: place for place, name in enumerate(self.ratings.exhibit.unique())}
            by_exhibit = both.sort_values("exhibit", key=lambda e: e.map(order), kind="stable")
            table = draw.scorecard(by_exhibit, ["exhibit", "method"])
            self.chapter.table(
                table, "exhibits", "**Each exhibit's ratings and scores.**", ".2f", True
            )
        failed = self.ratings.query("imputation == 'single' and why != ''")
        if len(failed):
            table = failed[["exhibit", "method", "estimated", "releases", "why"]]
            caption = "**Releases that did not give every estimate.** A missing estimate scores 0."
            self.chapter.table(
                table.rename(columns=str.capitalize), "unestimated", caption, fold=True
            )

    def _beside(self) -> str:
        """The published rating, and what may be made of any agreement with it."""
        if self.printed.empty:
            return ""
        theirs = words.both_ways(self.printed, PAPERS_METHOD)
        said = f"The 2020 paper's own judgement, on the real SAR, was {theirs}."
        ours, single = (words.overall(r, PAPERS_METHOD) for r in (self.ratings, self.printed))
        if self.chapter.source.kind != "sar":
            return f"{said} Only the SAR itself could confirm or refute that."
        if ours == NOT_RATED:
            return said
        outcome = "the same rating" if ours == single else f"a different rating, {ours},"
        return f"{said} The rule gives {outcome} for single releases of `{PAPERS_METHOD}`."

    def _remarks(self) -> str:
        lines = []
        if len(self.printed):
            lines.append("The published ratings are the authors' judgement; ours come from a rule.")
            if self.chapter.source.kind != "sar":
                ours = "simulated" if self.chapter.simulated else "from an unverified file"
                lines.append(f"Our rows are {ours}, so agreement would confirm nothing.")
        if self.comparators:
            names = listing(map(words.method_name, self.comparators), "or")
            lines.append(
                f"A comparator ({names}) gives one release, so its CIO uses the ordinary variance."
            )
        rows = self.ratings[self.ratings.method == self.featured[0]].dropna(subset="fallbacks")
        if rows.cells.sum():
            lines.append(
                f"With {words.method_name(self.featured[0])}, Reiter's rule met a negative "
                f"variance, and fell back, in {rows.fallbacks.sum():,.0f} of "
                f"{count(rows.cells.sum(), 'estimate')}."
            )
        return "\n".join(lines)


def _printed(paper: str | None) -> pd.DataFrame:
    """A paper's rows of Tables 3 and 4, in the shape of our own ratings."""
    rows = pd.concat([published("taub-table3"), published("taub-table4")])
    rows = rows[rows.study == paper].set_index("item").rename_axis("exhibit")
    parts = [
        rows.filter(regex=f"_{end}$")
        .rename(columns=lambda name: name[:-3])
        .assign(method=PAPERS_METHOD, imputation=imputation)
        for end, imputation in (("si", "single"), ("mi", "multiple"))
    ]
    return pd.concat(parts).reset_index()
