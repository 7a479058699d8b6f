"""The object that a notebook opens first."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from replication.chapters import defaults
from replication.chapters.page import Page
from replication.chapters.plots import style
from replication.chapters.population import Population
from replication.chapters.reproducing import compare, present
from replication.chapters.results import FOLDERS, Results
from replication.chapters.run import ASSIGNMENT, OwnRun, Run, Synthetic, open_source
from replication.chapters.store import SOURCES, header
from replication.errors import InputError
from replication.rating.disclosure import blur_counts
from replication.reading import provenance
from replication.workers import use_workers

Counts = TypeVar("Counts", pd.Series, pd.DataFrame)


class Chapter:
    """A notebook's `people`, `study` and `releases`, with its `page` and its `results`.

    Run by hand, a chapter reuses what the build has finished, and writes beside the build in
    `<build>-scratch`, so that trying a parameter can never change the book.
    """

    checkout = SOURCES
    """The folder in which a header's `files` lie."""

    def __init__(
        self,
        name: str,
        data: str | None,
        study: str | None,
        synthetic: Synthetic[str],
        seed: int,
        quick: bool,
        build: str,
        records: pd.DataFrame | None = None,
    ) -> None:
        assignment = json.loads(os.environ.get(ASSIGNMENT, "{}"))
        if assignment.get("name", name) != name:
            raise InputError(f"Name this Chapter {assignment['name']!r}, after its notebook.")
        out = Path(build).resolve()
        home = out if assignment else out.with_name(f"{out.name}-scratch")
        named = (assignment or header(name)).get("open_data")
        if assignment and records is not None and not named:
            raise InputError("Name these records as `open_data` in the notebook's header.")
        if records is None and not named:
            run = Run(data, study, synthetic, seed, quick, out, home, assignment.get("hashes"))
        elif data or study:
            raise InputError(f"{name} loads its own records, so it takes no `data` or `study`.")
        elif not isinstance(records, pd.DataFrame | None):
            raise InputError("Give the chapter's records as a pandas DataFrame.")
        else:
            # Only a header can say that records are open.
            source = open_source(named) if named else provenance.OWN
            run = OwnRun(records, source, synthetic, seed, quick, out, home)
        folder = Path(assignment.get("folder", home / name))
        for kind in ("results", *FOLDERS.values()):
            (folder / kind).mkdir(parents=True, exist_ok=True)
        self.name, self.seed, self.run = name, seed, run
        self.people, self.study, self.source = run.original
        self.simulated = self.source.kind == "simulated"
        self.population = Population(self.people, self.study, run)
        self.results = Results(name, folder, run)
        self.page = Page(self.results)
        self.verdict = self.page.verdict
        use_workers(assignment.get("jobs"), assignment.get("scheduler"))
        style.use()

    @classmethod
    def open(
        cls, name: str, parameters: Mapping[str, Any], records: pd.DataFrame | None = None
    ) -> Self:
        """Give it the notebook's `globals()`, where papermill puts `data`, `seed` and the like.

        `records` take the place of the build's data, in a chapter whose header has `open_data`.
        """
        given = {key: parameters.get(key, usual) for key, usual in defaults.RUN.items()}
        return cls(name, **given, records=records)

    def reproduce(self, ours: Mapping[str, Any], printed: pd.DataFrame | None = None) -> None:
        """Set each table's fitted result, or Series of figures, beside what was `printed`."""
        if self.source.protected:
            raise InputError("Only a chapter on open records can show its figures in full.")
        compared = compare(self.name, ours, printed)
        self.results.save("reproduced", compared)
        present(compared, self.page)

    def releases(self, method: str, m: int, **settings: Any) -> list[pd.DataFrame]:
        """Raw releases of all the people, in the types of any records that the chapter gave."""
        return [*map(self.run.as_analysed, self.run.releases(method, m, **settings))]

    def has(self, feature: str) -> bool:
        """Whether the run has something that a header may list under `needs`."""
        return feature in self.run.features

    def safe(self, counts: Counts) -> Counts:
        """Counts of people as a page may show them: on protected data, rounded or hidden."""
        return blur_counts(counts) if self.source.protected else counts
