"""What `rate` gives back: four tables, which show themselves as text or in Jupyter.

The book's templates and matplotlib load only when a picture is wanted.
"""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from io import BytesIO
from textwrap import fill
from typing import TYPE_CHECKING, Self

import pandas as pd

from replication.rating.assessment import Assessment
from replication.rating.findings import Exhibit
from replication.rating.severity import DEFAULT_THRESHOLDS, FATES, NOT_RATED, Thresholds

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report(Assessment):
    thresholds: Thresholds = DEFAULT_THRESHOLDS
    left_out: Sequence[str] = ()
    """Columns that were not synthesised, and that no exhibit uses."""

    @classmethod
    def of(cls, tables: Assessment, thresholds: Thresholds, left_out: Sequence[str]) -> Self:
        report = cls(*tables)
        report.thresholds, report.left_out = thresholds, left_out
        return report

    def summary(self) -> pd.DataFrame:
        """Each exhibit's rating under each method, singly and pooled, with its mean CIO."""
        keys = ["exhibit", "method"]
        single, pooled = (
            self.ratings[self.ratings.imputation == imputation].set_index(keys)
            for imputation in ("single", "multiple")
        )
        table = single[["severity"]].assign(pooled=pooled.severity, cio=single.cio_raab.round(2))
        table = table.loc[self.ratings.exhibit.unique()]
        table = table.dropna(axis=1, how="all").rename_axis(["Exhibit", "Method"])
        return table.rename(columns={"severity": "Rating", "pooled": "Pooled", "cio": "CIO"})

    def plot(self) -> "Figure | None":
        """How much of each finding the releases keep or, with none to draw, the estimates."""
        import matplotlib.pyplot as plt

        from replication.chapters.plots import exhibits, style

        found = self.findings.query("imputation == 'single' and retention.notna()")
        singles = found[found.fate.isin(FATES)]
        cells = self.estimates[self.estimates.exhibit == self.ratings.exhibit[0]]
        with plt.rc_context():
            style.use()
            if len(singles):
                figure = exhibits.retention(singles, [*singles.method.unique()], self.thresholds)
            elif len(cells := exhibits.in_standard_errors(cells)):
                figure = exhibits.dots(cells, "Estimate, in the original's standard errors")
            else:
                return None
        plt.close(figure)
        return figure

    def __repr__(self) -> str:
        lines = [self.summary().to_string(na_rep="")]
        each = self.findings.drop_duplicates(["exhibit", "finding", "method"], keep="last")
        for exhibit, findings in each.groupby("exhibit", sort=False):
            lines += ["", f"{exhibit}:"]
            for _, rows in findings.groupby("finding"):
                lines.append(f"- {rows.sentence.iloc[0]} ({rows.role.iloc[0]})")
                for row in rows.itertuples():
                    kept = row.fate in FATES and pd.notna(row.retention)
                    share = f", at {row.retention:.0%} of its size" if kept else ""
                    lines.append(
                        f"    {row.method}: {'invented' if row.invented else row.fate}{share}"
                    )
        for row in self.ratings.query("imputation == 'single' and why != ''").itertuples():
            lines += [
                "",
                fill(f"Not estimated in {row.exhibit}, with {row.method}: {row.why}.", 88),
            ]
        return "\n".join([*lines, *(f"\n{fill(note, 88)}" for note in self._notes())])

    def _repr_html_(self) -> str:
        from markdown_it import MarkdownIt

        from replication.chapters import narrative
        from replication.chapters.prose import render

        parts = [self.summary().to_html(na_rep="", border=0)]
        if figure := self.plot():
            figure.savefig(picture := BytesIO(), format="png", dpi=110)
            source = f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"
            parts.append(f'<img src="{source}" alt="The releases beside the original.">')
        methods = sorted(self.ratings.method.unique(), key=lambda name: name in narrative.CONTROLS)
        methods = [name for name in methods if name not in narrative.CONTROLS] or methods
        for exhibit in self.ratings.exhibit.unique():
            facts = narrative.exhibit_facts(self, exhibit, methods, self.thresholds)
            words = str(render("narrative.md", data="own", brief=False, **facts))
            parts.append(MarkdownIt("commonmark", {"html": False}).render(words))
        parts += [f"<p>{escape(note)}</p>" for note in self._notes()]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _notes(self) -> list[str]:
        notes, unrated = [], self.ratings.exhibit[self.ratings.severity == NOT_RATED]
        if names := ", ".join(unrated[~unrated.isin(self.findings.exhibit)].unique()):
            notes.append(
                f"Nothing in {names} reaches |z| = {Exhibit.CLEAR_Z} in the original, so no "
                "finding was chosen. To rate a weaker effect, or the absence of one, state it as "
                "a Finding of an Exhibit."
            )
        if self.left_out:
            notes.append(f"Not synthesised, and used by no exhibit: {', '.join(self.left_out)}.")
        return notes
