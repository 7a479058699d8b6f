"""Aggregate results of earlier full builds, kept under `book/recorded`."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from replication.chapters.store import SOURCES, read_result

RECORDED = SOURCES / "book" / "recorded"

ABSOLUTE, RELATIVE = 0.005, 0.001
"""A number has moved if it differs by more than ABSOLUTE + RELATIVE x the recorded value."""


@dataclass(frozen=True)
class Results:
    """A folder of result tables with its manifest: a recording, or a build's `results`."""

    folder: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return json.loads((self.folder / "manifest.json").read_text(encoding="utf-8"))

    @property
    def data(self) -> str:
        return self.manifest["data"]["name"]

    def read(self, table: str) -> pd.DataFrame:
        return read_result(self.folder / f"{table}.csv")


def recordings(folder: Path = RECORDED) -> list[Results]:
    return [Results(path.parent) for path in sorted(folder.glob("*/manifest.json"))]


def real_censuses() -> list[Results]:
    return [each for each in recordings() if each.manifest["data"]["kind"] == "open"]


def recording_of(manifest: dict[str, Any], folder: Path = RECORDED) -> Results | None:
    """The recording made with the same data, study, seed and settings, if there is one."""
    alike = (each for each in recordings(folder) if _identity(each.manifest) == _identity(manifest))
    return next(alike, None)


def _identity(manifest: dict[str, Any]) -> list[Any]:
    data = manifest["data"]
    # The stand-in is itself a result: if it changes, that must show as numbers that moved.
    origin = data["kind"] if data["kind"] == "simulated" else data["sha256"]
    return [origin, *(manifest[k] for k in ("study", "synthetic", "seed", "quick", "settings"))]
