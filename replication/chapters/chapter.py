"""The object that a notebook opens first."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from replication.chapters import defaults
from replication.chapters.page import Page
from replication.chapters.plots import style
from replication.chapters.population import Population
from replication.chapters.results import FOLDERS, Results
from replication.chapters.run import ASSIGNMENT, Run
from replication.chapters.store import SOURCES
from replication.errors import InputError
from replication.rating.disclosure import blur_counts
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
        run = Run(data, study, synthetic, seed, quick, out, home, assignment.get("hashes"))
        folder = Path(assignment.get("folder", home / name))
        for kind in ("results", *FOLDERS.values()):
            (folder / kind).mkdir(parents=True, exist_ok=True)
        self.name, self.seed, self.run = name, seed, run
        self.people, self.study, self.source = run.original
        self.simulated = self.source.kind == "simulated"
        self.population = Population(self.people, self.study, run)
        self.results = Results(name, folder, run)
        self.page = Page(self.results)
        self.releases, self.verdict = run.releases, self.page.verdict
        use_workers(assignment.get("jobs"), assignment.get("scheduler"))
        style.use()

    @classmethod
    def open(cls, name: str, parameters: Mapping[str, Any]) -> Self:
        """Give it the notebook's `globals()`, where papermill puts `data`, `seed` and the like."""
        return cls(name, **{key: parameters.get(key, usual) for key, usual in defaults.RUN.items()})

    def has(self, feature: str) -> bool:
        """Whether the run has a layout ("sar1991"), "outside" releases, "analyses" or "risk"."""
        return feature in self.run.features

    def safe(self, counts: Counts) -> Counts:
        """Counts of people as a page may show them: on protected data, rounded or hidden."""
        return blur_counts(counts) if self.source.protected else counts
