"""Result tables. Chapters pass them on as Parquet; CSV is the export, and what is recorded."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from replication.chapters import store
from replication.chapters.prose import plain
from replication.chapters.run import Original, Run
from replication.errors import InputError
from replication.rating.severity import SEVERITY

RECORDED = store.SOURCES / "book" / "recorded"
FOLDERS = {"png": "figures", "csv": "tables"}
FORMULA = re.compile(r"(?!-[0-9]*\.[0-9]+\Z)[-=+@\t\r]")
"""Text that a spreadsheet would run. A negative decimal, kept as text for its digits, is safe."""


@dataclass(frozen=True)
class Results:
    """What one chapter saves, and what it may read of others'."""

    chapter: str
    folder: Path
    run: Run
    conclusions: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def original(self) -> Original:
        return self.run.original

    def save(self, table: str, frame: pd.DataFrame, source: str = "") -> None:
        """This chapter's rows of `results/<table>.csv`."""
        path = self.folder / "results" / f"{table}.csv"
        self.export(frame, path, source).to_parquet(path.with_suffix(".parquet"), index=False)

    def conclude(self, claim: str, holds: bool | None, evidence: str, /, **values: Any) -> None:
        """Record whether a fixed claim holds here, so that data sets can be set side by side."""
        outcome = "undecided" if holds is None else "holds" if holds else "fails"
        row = {"chapter": self.chapter, "claim": claim, "outcome": outcome}
        self.conclusions[claim] = row | {"evidence": plain(evidence, **values)}
        self.save("conclusions", pd.DataFrame(list(self.conclusions.values())))

    def read(self, table: str) -> pd.DataFrame:
        """The rows of a result table from the chapters that this notebook's header `reads`."""
        folders = [store.chapter_folder(self.run.build, name) for name in self.chapters_read()]
        paths = [folder / "results" / f"{table}.parquet" for folder in folders]
        frames = [pd.read_parquet(path) for path in paths if path.exists()]
        # A table with no rows has no types, and would turn the others' columns into objects.
        frames = [frame for frame in frames if len(frame)] or frames
        return _typed(pd.concat(frames, ignore_index=True)) if frames else pd.DataFrame()

    def chapters_read(self) -> dict[str, store.Stamp]:
        """The stamps of the chapters that this one reads. Work from another run is refused."""
        plan = store.work_folder(self.run.build) / "reads.json"
        if not plan.exists():
            raise InputError("This chapter reads others' results. Run `replication build` first.")
        stamps = {}
        for name in json.loads(plan.read_text(encoding="utf-8")).get(self.chapter, []):
            stamp = store.finished(self.run.build, name)
            if stamp is None or stamp.run not in {self.run.key, self.run.open_key}:
                raise InputError(
                    f"The results of {name} are not from this data, seed and code. "
                    "Run `replication build` with the same options first."
                )
            stamps[name] = stamp
        return stamps

    def manifest(self) -> dict[str, Any]:
        """What made the results of the chapters that this one reads."""
        return store.manifest(self.run, self.chapters_read())

    def file(self, name: str, suffix: str) -> Path:
        return self.folder / FOLDERS[suffix] / f"{self.chapter}-{name}.{suffix}"

    def export(self, frame: pd.DataFrame, path: Path, source: str = "") -> pd.DataFrame:
        """Write a CSV that names its data, with no cell that a spreadsheet runs. Gives its rows."""
        people, _, data = self.original
        flat = frame.set_axis([_heading(column) for column in frame.columns], axis=1)
        flat = flat.reset_index(drop=not has_labels(frame), allow_duplicates=True)
        if "data" not in flat:
            flat.insert(0, "data", source or data.name)
        # A long decimal spells out the counts behind it, so protected results get few digits.
        digits = max(3, len(str(len(people))) - 1) if data.protected and not source else 10
        cells = flat.astype(object).map(_inert, digits=digits)
        header = [_inert(column, digits) for column in flat.columns]
        cells.to_csv(path, header=header, index=False, lineterminator="\n")
        return flat


@dataclass(frozen=True)
class Recording:
    """A folder of exported tables with its manifest: a build's `results`, or a copy of them."""

    folder: Path

    ABSOLUTE, RELATIVE = 0.005, 0.001
    """A number has moved if it differs by more than ABSOLUTE + RELATIVE x the recorded value."""

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return json.loads((self.folder / "manifest.json").read_text(encoding="utf-8"))

    def read(self, table: str) -> pd.DataFrame:
        """Only an empty cell is missing, since "None" and "NA" can be labels."""
        path, names = self.folder / f"{table}.csv", dict.fromkeys(["exhibit", "title"], str)
        return _typed(pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""]))

    def matches(self, manifest: dict[str, Any]) -> bool:
        """Whether another build had the same data, study, seed and settings."""
        ours, theirs = self.manifest["data"], manifest["data"]
        # The stand-in has no hash: it is itself a result, so a change must show as numbers moved.
        same_data = ours["sha256"] == theirs["sha256"]
        options = ("study", "synthetic", "seed", "quick", "settings")
        same_names = self.manifest.get("synthetic_names") == manifest.get("synthetic_names")
        return same_data and same_names and all(self.manifest[n] == manifest[n] for n in options)


def recordings(folder: Path = RECORDED) -> dict[str, Recording]:
    """The full builds whose results are kept with the book, by name."""
    return {p.parent.name: Recording(p.parent) for p in sorted(folder.glob("*/manifest.json"))}


def has_labels(frame: pd.DataFrame) -> bool:
    unnamed = frame.index.names == [None]
    return not (unnamed and pd.api.types.is_integer_dtype(frame.index))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype({name: SEVERITY for name in frame if name.endswith("severity")})


def _inert(cell: object, digits: int) -> object:
    if isinstance(cell, float):
        return cell if cell.is_integer() else float(f"{cell:.{digits}g}")
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _heading(column: object) -> str:
    parts = column if isinstance(column, tuple) else [column]
    return ": ".join(str(part) for part in parts if part != "")
