"""Compare a build's results with those recorded under `book/recorded`."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.chapters import store
from replication.errors import InputError

ABSOLUTE, RELATIVE = 0.005, 0.001
"""A number has moved if it differs by more than ABSOLUTE + RELATIVE x the recorded value."""

RECORDED = store.SOURCES / "book" / "recorded"
SHOWN_PER_TABLE = 10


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
    results = Path(out) / "results"
    identity = _identity(_manifest(results))
    folders = sorted(path.parent for path in recorded.glob("*/manifest.json"))
    matches = [folder for folder in folders if _identity(_manifest(folder)) == identity]
    if not matches:
        commands = "".join(f"\n  {_manifest(folder)['command']}" for folder in folders)
        raise InputError(
            f"Nothing is recorded for this build's data, seed and settings. Recorded:{commands}"
        )
    folder = matches[0]
    writers = _manifest(folder)["tables"]
    moved = []
    for table, chapters in writers.items():
        changes = _changes(folder / table, results / table)
        heading = f"{table} (from {', '.join(chapters)})"
        moved += [f"{heading}: {change}" for change in changes[:SHOWN_PER_TABLE]]
        if len(changes) > SHOWN_PER_TABLE:
            moved.append(f"{heading}: and {len(changes) - SHOWN_PER_TABLE} more")
    return Comparison(folder.name, len(writers), tuple(moved))


def record(out: str | Path, name: str, recorded: Path = RECORDED) -> Path:
    """Keep a build's result tables and manifest as the reference for later builds."""
    results, folder = Path(out) / "results", recorded / name
    manifest = _manifest(results)
    if not name.replace("-", "_").isidentifier():
        raise InputError("Name the recording with letters, digits and hyphens.")
    folder.mkdir(parents=True, exist_ok=True)
    for table in _manifest(folder)["tables"] if (folder / "manifest.json").exists() else ():
        (folder / table).unlink(missing_ok=True)
    for file in [*manifest["tables"], "manifest.json"]:
        shutil.copy(results / file, folder)
    return folder


def _manifest(results: Path) -> dict[str, Any]:
    path = results / "manifest.json"
    if not path.exists():
        raise InputError(f"There is no {path}. Run `replication build` first.")
    return json.loads(path.read_text(encoding="utf-8"))


def _identity(manifest: dict[str, Any]) -> list[Any]:
    data = manifest["data"]
    # The stand-in is itself a result: if it changes, that must show as numbers that moved.
    origin = data["kind"] if data["kind"] == "simulated" else data["sha256"]
    return [origin, *(manifest[k] for k in ("study", "synthetic", "seed", "quick", "settings"))]


def _changes(recorded: Path, built: Path) -> list[str]:
    if not built.exists():
        return ["missing from the build"]
    before, after = store.read_result(recorded), store.read_result(built)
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
