"""The one object that a notebook talks to."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from replication.cache import code_key, key
from replication.chapters import store
from replication.chapters.run import OUTSIDE, Run
from replication.errors import InputError
from replication.narration import page, style
from replication.workers import use_workers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

ASSIGNMENT = "REPLICATION_ASSIGNMENT"
"""The build sets this for its kernels. Without it, a notebook is being run by hand."""

PUBLISHED = "Published figures, not computed from records"


class Chapter:
    """A notebook's data, releases and results.

    Run by hand, a chapter reuses what the build has finished, and writes beside the build in
    `<build>-scratch`, so that trying a parameter can never change the book.
    """

    def __init__(
        self,
        name: str,
        data: str | None,
        study: str | None,
        synthetic: Sequence[str],
        seed: int,
        quick: bool,
        build: str,
    ) -> None:
        assignment = json.loads(os.environ.get(ASSIGNMENT, "{}"))
        if assignment.get("name", name) != name:
            raise InputError(f"Name this Chapter {assignment['name']!r}, after its notebook.")
        out = Path(build).resolve()
        home = out if assignment else out.with_name(f"{out.name}-scratch")
        self.name, self.seed, self.quick = name, seed, quick
        self.run = Run(data, study, synthetic, seed, quick, out, home)
        self.people, self.study, self.source = self.run.original
        self.folder = Path(assignment.get("folder", home / name))
        for kind in ("results", "figures", "tables"):
            (self.folder / kind).mkdir(parents=True, exist_ok=True)
        self._conclusions: dict[str, dict[str, str]] = {}
        use_workers(assignment.get("jobs"), assignment.get("scheduler"))
        style.use()

    @property
    def simulated(self) -> bool:
        return self.source.kind == "simulated"

    def has(self, feature: str) -> bool:
        """Whether the run has a layout ("sar1991"), "outside" releases, "analyses" or "risk"."""
        return feature in self.run.features

    def methods(self, names: Sequence[str]) -> list[str]:
        """These methods, after the user's own releases if there are any."""
        return [OUTSIDE] * self.has(OUTSIDE) + [name for name in names if name != OUTSIDE]

    def releases(self, method: str, m: int, **settings: Any) -> list[pd.DataFrame]:
        """A method's releases of all the people. A column costs memory only once it is used."""
        return self.run.releases(method, m, **settings)

    def cached(self, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        """Call a function of this package, once for all chapters that pass the same arguments."""
        if not function.__module__.startswith("replication."):
            raise TypeError("Only the package's functions are cached: the key covers their code.")
        stamp = key(function.__module__, args, kwargs, code_key("."))
        return self.run.remember(function.__name__, stamp, lambda: function(*args, **kwargs))

    def figure(
        self, figure: "Figure", name: str, caption: str, alt: str, source: str | None = None
    ) -> None:
        """Show and save a figure. Give `source` only if this run's data had no part in it."""
        ours = "SIMULATED DATA: not a fact about Britain" if self.simulated else None
        mark = source or ours or f"Data: {self.source.name}"
        path = self.folder / "figures" / f"{self.name}-{name}.png"
        page.show_figure(figure, path, caption, alt, mark)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        formats: page.Formats = ".3f",
        fold: bool | None = None,
        source: str | None = None,
    ) -> None:
        """Show a table, with a CSV to download. `formats` is one format, or one for each column."""
        path = self.folder / "tables" / f"{self.name}-{name}.csv"
        self._write(frame, path, source)
        page.show_table(frame, path, caption, formats, fold)

    def verdict(self, markdown: str, title: str | None = None) -> None:
        """The answer that opens the page. Give `title` only if it does not rest on the data."""
        scope = "about the simulation, not about Britain" if self.simulated else "on these data"
        page.show_verdict(markdown, title or f"The answer, {scope}")

    def conclude(self, claim: str, holds: bool | None, evidence: str) -> None:
        """Record whether a fixed claim holds here, so that data sets can be set side by side."""
        outcome = "undecided" if holds is None else "holds" if holds else "fails"
        row = {"chapter": self.name, "claim": claim, "outcome": outcome, "evidence": evidence}
        self._conclusions[claim] = row
        self.save("conclusions", pd.DataFrame(list(self._conclusions.values())))

    def save(self, table: str, frame: pd.DataFrame, source: str | None = None) -> None:
        """This chapter's rows of `results/<table>.csv`."""
        self._write(frame, self.folder / "results" / f"{table}.csv", source)

    def _write(self, frame: pd.DataFrame, path: Path, source: str | None) -> None:
        """A long decimal spells out the counts behind it, so protected results get few digits."""
        coarse = self.source.protected and not source
        digits = max(3, len(str(len(self.people))) - 1) if coarse else 10
        page.write_csv(frame, path, source or self.source.name, digits)

    def read(self, table: str) -> pd.DataFrame:
        """The rows of a result table from the chapters that this notebook's header `reads`."""
        folders = [store.chapter_folder(self.run.build, name) for name in self.records()]
        paths = [folder / "results" / f"{table}.csv" for folder in folders]
        frames = [store.read_result(path) for path in paths if path.exists()]
        # A table with no rows has no types, and would turn the others' columns into objects.
        frames = [frame for frame in frames if len(frame)] or frames
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def records(self) -> dict[str, store.Record]:
        """The stamps of the chapters that this one reads. Work from another run is refused."""
        plan = store.work_folder(self.run.build) / "reads.json"
        if not plan.exists():
            raise InputError("This chapter reads others' results. Run `replication build` first.")
        records = {}
        for name in json.loads(plan.read_text(encoding="utf-8")).get(self.name, []):
            record = store.finished(self.run.build, name)
            if record is None or record.run != self.run.key:
                raise InputError(
                    f"The results of {name} are not from this data, seed and code. "
                    "Run `replication build` with the same options first."
                )
            records[name] = record
        return records
