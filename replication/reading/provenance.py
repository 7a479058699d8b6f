"""Say which data a build ran on, and whether its small cells must stay hidden."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from replication import cache
from replication.reading import facts
from replication.reading.files import existing, folder_files, naming
from replication.study import Study
from replication.study.analyses import Between, select

SOURCES = facts("sources")


@dataclass(frozen=True)
class Provenance:
    """`name` is a short noun phrase for pages and result files. It never holds a path."""

    kind: Literal["simulated", "sar", "unverified", "open", "own"]
    name: str
    sha256: str = ""
    credit: str = ""
    protected: bool = True


SIMULATED = Provenance("simulated", **SOURCES["simulated"], protected=False)
OWN = Provenance("own", **SOURCES["own"])


def identify(digest: str, people: pd.DataFrame, study: Study) -> Provenance:
    """Open data are known by their hash and the SAR by its counts. All else is protected."""
    for source in SOURCES["open"]:
        if source["sha256"] == digest:
            return Provenance("open", **source, protected=False)
    deciding = counts(people, study).query("identifies")
    if deciding.empty:
        return Provenance("own", sha256=digest, **SOURCES["own"])
    if (deciding.found == deciding.published).all():
        return Provenance("sar", sha256=digest, **SOURCES["sar"])
    return Provenance("unverified", sha256=digest, **SOURCES["unverified"])


def counts(people: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The published sizes of subsets for the study's layout, beside those found in these people.

    A count that needs a variable which the study lacks is found as 0, so it cannot match.
    """
    entries = facts(f"published/{study.layout}-counts")["counts"] if study.layout else []
    rows, blanked = [], study.experiments.blank
    for entry in entries:
        present, blank, found = entry.get("present", []), entry.get("blank", []), 0
        if {*entry["where"], *present, *blank} <= {*people}:
            where = {
                k: Between(**v) if isinstance(v, dict) else v for k, v in entry["where"].items()
            }
            chosen = select(people, where)
            for name in (*present, *blank):
                absent = people[name].isna() | people[name].isin(blanked.get(name, ()))
                chosen &= absent.to_numpy() == (name in blank)
            found = int(chosen.sum())
        identifies = entry.get("identifies", False)
        rows.append((entry["what"], entry["source"], entry["n"], found, identifies))
    columns = ["what", "source", "published", "found", "identifies"]
    return pd.DataFrame(rows, columns=columns).astype({"identifies": bool})


def file_hash(data: str | Path) -> str:
    """The SHA-256 of a file, or of a folder's data files and their names."""
    with naming(data, "The data"):
        path = existing(data)
    if not path.is_dir():
        return cache.sha256(path)
    listing = [(name, cache.sha256(path / name)) for name in folder_files(path)]
    return hashlib.sha256(repr(listing).encode()).hexdigest()
