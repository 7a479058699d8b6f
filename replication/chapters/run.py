"""One run's inputs, the keys that identify them, and the records cached under those keys."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from replication.cache import cached, code_key, entry, key
from replication.errors import InputError
from replication.reading.people import read_labelled
from replication.reading.provenance import SIMULATED, Provenance, file_hash, identify
from replication.reading.releases import read_releases
from replication.reading.study import Study
from replication.reading.study_file import load_study

T = TypeVar("T")

DEFAULT_STUDY = "sar1991"
QUICK_ROWS = 120_000
"""The size of the stand-in in a quick build."""

OUTSIDE = "outside"
"""The method's name for releases that the user brings."""


class Original(NamedTuple):
    people: pd.DataFrame
    study: Study
    source: Provenance


class Run:
    """Reads what `build` has finished, and writes new work under `home`."""

    def __init__(
        self,
        data: str | Path | None,
        study: str | Path | None,
        synthetic: Sequence[str | Path],
        seed: int,
        quick: bool,
        build: Path,
        home: Path,
    ) -> None:
        self.data, self.study = Path(data) if data else None, study
        self.synthetic = [Path(path) for path in synthetic]
        self.seed, self.quick, self.build, self.home = seed, quick, build, home
        self._study = load_study(study or DEFAULT_STUDY)
        if not self.data and self._study.layout != load_study(DEFAULT_STUDY).layout:
            raise InputError("This study needs --data: the stand-in is only in the SAR's layout.")
        for path in filter(None, [self.data, *self.synthetic]):
            if not path.exists():
                raise InputError(f"There is no file or folder at {path}.")
        self.data_hash = file_hash(self.data) if self.data else SIMULATED.sha256
        origin = self.data_hash or ("stand-in", quick)
        steps = code_key("data", "reading", "simulation", "synthesis")
        self.records_key = key(origin, self._study, seed, steps)
        self.synthetic_hashes = [file_hash(path) for path in self.synthetic]
        self.key = key(self.records_key, self.synthetic_hashes, quick, code_key("."))

    @property
    def cache(self) -> Path:
        folder = self.home / "cache"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder / self.records_key

    @cached_property
    def original(self) -> Original:
        return self.remember("original", "", self._load)

    @property
    def features(self) -> set[str]:
        """What a chapter may say that it needs."""
        study = self._study
        present = {
            study.layout: study.layout,
            OUTSIDE: self.synthetic,
            "analyses": study.tables or study.models,
            "risk": study.keys and study.targets,
        }
        return {name for name, value in present.items() if value}

    def releases(self, method: str, m: int, **settings: Any) -> list[pd.DataFrame]:
        """Releases of the whole original, made once for all chapters and mapped from disk."""
        if method == OUTSIDE:
            return [self._outside(number) for number in range(len(self.synthetic))]
        stamp = key(method, m, settings)

        def draw() -> int:
            from replication.synthesis.methods import releases

            people, study, _ = self.original
            made = 0
            for release in releases(people, study, method, m=m, seed=self.seed, **settings):
                made += 1
                cached(self.cache, f"release{made}", stamp, release.copy)
            return made

        def lost() -> pd.DataFrame:
            raise InputError(f"Part of the cache is missing. Delete {self.cache} and run again.")

        made = self.remember("draws", stamp, draw)
        return [self.remember(f"release{n}", stamp, lost) for n in range(1, made + 1)]

    def remember(self, name: str, stamp: str, compute: Callable[[], T]) -> T:
        finished = self.build / "cache" / self.records_key
        folder = finished if entry(finished, name, stamp).exists() else self.cache
        return cached(folder, name, stamp, compute)

    def _outside(self, number: int) -> pd.DataFrame:
        return self.remember(
            f"{OUTSIDE}{number}", key(self.synthetic_hashes), lambda: self._read[number]
        )

    @cached_property
    def _read(self) -> list[pd.DataFrame]:
        return read_releases(self.synthetic, self.original.people, self.original.study)

    def _load(self) -> Original:
        if self.data:
            people, study = read_labelled(self.data, self._study)
            return Original(people, study, identify(self.data, people, study))
        from replication.simulation import standin

        people = standin(rows=QUICK_ROWS if self.quick else None, seed=self.seed)
        return Original(read_labelled(people, self._study)[0], self._study, SIMULATED)
