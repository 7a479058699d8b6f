"""Compare a build's results with those recorded under `book/recorded`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from replication.chapters.results import RECORDED, Recording, recordings
from replication.errors import InputError

SHOWN_PER_TABLE = 10
ABSOLUTE, RELATIVE = Recording.ABSOLUTE, Recording.RELATIVE


@dataclass(frozen=True)
class Comparison:
    recording: str
    tables: int
    moved: tuple[str, ...]

    def __str__(self) -> str:
        outcome = "Results differ from" if self.moved else f"All {self.tables} tables agree with"
        tolerance = f"numbers to {ABSOLUTE} + {RELATIVE:.1%}, words exactly"
        return "\n".join(
            [*self.moved, f"{outcome} the recording {self.recording!r} ({tolerance})."]
        )


def verify(out: str | Path = "_build", recorded: Path = RECORDED) -> Comparison:
    """Hold a build to the recording made with the same data, study, seed and settings."""
    built, known = _results(out), recordings(recorded).values()
    if not (match := next((each for each in known if each.matches(built.manifest)), None)):
        commands = "".join(f"\n  {each.manifest['command']}" for each in known)
        raise InputError(
            f"Nothing is recorded for this build's data, seed and settings. Recorded:{commands}"
        )
    folder, writers = match.folder, match.manifest["tables"]
    moved = []
    for table, chapters in writers.items():
        changes = _changes(match, built, Path(table).stem)
        heading = f"{table} (from {chapters[0]}{' and others' * (len(chapters) > 1)})"
        moved += [f"{heading}: {change}" for change in changes[:SHOWN_PER_TABLE]]
        if len(changes) > SHOWN_PER_TABLE:
            moved.append(f"{heading}: and {len(changes) - SHOWN_PER_TABLE} more")
    return Comparison(folder.name, len(writers), tuple(moved))


def record(out: str | Path, name: str, recorded: Path = RECORDED) -> Path:
    """Keep a build's result tables and manifest as the reference for later builds."""
    built, folder = _results(out), recorded / name
    if not name.replace("-", "_").isidentifier():
        raise InputError("Name the recording with letters, digits and hyphens.")
    folder.mkdir(parents=True, exist_ok=True)
    if name in recordings(recorded):
        for table in Recording(folder).manifest["tables"]:
            (folder / table).unlink(missing_ok=True)
    for file in [*built.manifest["tables"], "manifest.json"]:
        shutil.copy(built.folder / file, folder)
    return folder


def _results(out: str | Path) -> Recording:
    if not (path := Path(out) / "results" / "manifest.json").exists():
        raise InputError(f"There is no {path}. Run `replication build` first.")
    return Recording(path.parent)


def _changes(recorded: Recording, built: Recording, table: str) -> list[str]:
    if not (built.folder / f"{table}.csv").exists():
        return ["missing from the build"]
    before, after = recorded.read(table), built.read(table)
    if lost := [column for column in before if column not in after]:
        return [f"no column {', '.join(lost)}"]
    if len(before) != len(after):
        return [f"{len(before)} rows recorded, {len(after)} built"]
    # `evidence` restates, as rounded text, numbers that other tables hold.
    columns = [column for column in before if column != "evidence"]
    naming = [c for c in columns if c == "fraction" or before[c].dtype == "str"][1:5]
    changes = []
    for column in columns:
        old, new = before[column], after[column]
        if pd.api.types.is_numeric_dtype(old) and pd.api.types.is_numeric_dtype(new):
            same = np.isclose(new, old, atol=ABSOLUTE, rtol=RELATIVE, equal_nan=True)
        else:
            same = (old == new) | (old.isna() & new.isna())
        for row in np.flatnonzero(~same):
            where = ", ".join(str(label) for label in before.loc[row, naming].dropna())
            changes.append(f"line {row + 2} ({where}): {column} was {old[row]}, is {new[row]}")
    return changes
