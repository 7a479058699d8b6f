"""One run's inputs, the keys that identify them, and the work cached under those keys."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from replication.cache import cached, code_key, entry, key
from replication.errors import InputError
from replication.rating import originals
from replication.reading.censuses import SHIPPED
from replication.reading.people import read_labelled
from replication.reading.provenance import SIMULATED, Provenance, file_hash, identify
from replication.reading.releases import read_releases
from replication.reading.study_file import load_study
from replication.study import Study
from replication.synthesis.methods import METHODS, releases

T = TypeVar("T")

ASSIGNMENT = "REPLICATION_ASSIGNMENT"
"""The build sets this for its kernels. Without it, a notebook is being run by hand."""
DEFAULT_STUDY = "sar1991"
QUICK_ROWS = 120_000
"""The size of the stand-in in a quick build."""
OUTSIDE = "outside"
"""The method's name for releases that the user brings without one."""
TAKEN = {*METHODS, "original", "yours", "guessing"}
"""The names that the book's own rows and columns have."""

Synthetic = Sequence[T] | Mapping[str, Sequence[T]]
"""The draws of one outside method, or those of several by name."""


class Original(NamedTuple):
    people: pd.DataFrame
    study: Study
    source: Provenance


class Run:
    """Reads what `build` has finished, and writes new work under `home`.

    A build hashes its files once, and hands the `hashes` to its chapters.
    """

    def __init__(
        self,
        data: str | Path | None,
        study: str | Path | None,
        synthetic: Synthetic[str | Path],
        seed: int,
        quick: bool,
        build: Path,
        home: Path,
        hashes: Mapping[str, str] | None = None,
    ) -> None:
        self.data, self.study = Path(data) if data else SHIPPED.get(str(study)), study
        self.outside = {name: [*map(Path, files)] for name, files in by_method(synthetic).items()}
        self.synthetic = [path for files in self.outside.values() for path in files]
        names = [name for name, files in self.outside.items() for _ in files]
        self.synthetic_names = names if {*names} - {OUTSIDE} else None
        self.seed, self.quick, self.build, self.home = seed, quick, build, home
        self._study, self._rows = load_study(study or DEFAULT_STUDY), QUICK_ROWS if quick else None
        if not self.data and self._study.layout != load_study(DEFAULT_STUDY).layout:
            raise InputError("This study needs --data: only built-in studies come with records.")
        files = filter(None, [self.data, *self.synthetic])
        self.hashes = hashes or {str(path): file_hash(path) for path in files}
        self.data_hash = self.hashes.get(str(self.data), SIMULATED.sha256)
        self.synthetic_hashes = [self.hashes[str(path)] for path in self.synthetic]
        origin = self.data_hash or ("stand-in", self._rows)
        self.records_key = key(origin, self._study, seed, code_key("synthesis"))
        self.key = key(self.records_key, self.synthetic_hashes, names, quick, code_key("building"))
        self.open_key = key(seed, quick, code_key("building"))
        """What `key` is to a chapter on records of its own, which owes nothing to the run's."""

    @property
    def cache(self) -> Path:
        folder = self.home / "cache"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder / self.records_key

    @cached_property
    def original(self) -> Original:
        return self._remember("original", "", self._load)

    @property
    def features(self) -> set[str]:
        """What a chapter may say that it needs."""
        study = self._study
        own = not study.layout and str(self.study) not in SHIPPED
        present = {
            study.layout: study.layout,
            OUTSIDE: self.synthetic,
            "own": own,
            "judged": own or self.synthetic,
            "analyses": study.tables or study.models,
            "risk": study.keys and study.targets,
        }
        return {name for name, value in present.items() if value}

    def releases(self, method: str, m: int, **settings: Any) -> list[pd.DataFrame]:
        """Releases of the whole original, made once for all chapters and mapped from disk."""
        people, study, _ = self.original
        if files := self.outside.get(method):
            read = partial(read_releases, files, people, study)
            return self._remember(OUTSIDE, key([self.hashes[str(path)] for path in files]), read)
        stamp = key(method, m, settings)

        def draw() -> int:
            made = releases(people, study, method, m=m, seed=self.seed, **settings)
            for number, release in enumerate(made, start=1):
                cached(self.cache, f"release{number}", stamp, lambda: release)  # noqa: B023
            return number

        def lost() -> pd.DataFrame:
            raise InputError(f"Part of the cache is missing. Delete {self.cache} and run again.")

        made = self._remember("draws", stamp, draw)
        return [self._remember(f"release{n}", stamp, lost) for n in range(1, made + 1)]

    def as_analysed(self, people: pd.DataFrame) -> pd.DataFrame:
        """The original or a release, in the types that the chapter's exhibits expect."""
        return people

    def cached(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function of this package once, until its arguments or the code below it change."""
        step = function.__module__.split(".")[1]
        stamp = key(function.__module__, arguments, code_key(step))
        return self._remember(function.__name__, stamp, lambda: function(*arguments))

    def _remember(self, name: str, stamp: str, compute: Callable[[], T]) -> T:
        finished = self.build / "cache" / self.records_key
        folder = finished if entry(finished, name, stamp).exists() else self.cache
        return cached(folder, name, stamp, compute)

    def _load(self) -> Original:
        if self.data:
            people, study = read_labelled(self.data, self._study)
            return Original(people, study, identify(self.data_hash, people, study))
        from replication.simulation import standin

        people = standin(rows=self._rows, seed=self.seed)
        return Original(read_labelled(people, self._study)[0], self._study, SIMULATED)


class OwnRun(Run):
    """The run of a chapter that loads its own records. A page that only reads results has none."""

    def __init__(
        self,
        records: pd.DataFrame | None,
        source: Provenance,
        synthetic: Synthetic[str | Path],
        seed: int,
        quick: bool,
        build: Path,
        home: Path,
    ) -> None:
        super().__init__(None, None, synthetic, seed, quick, build, home)
        self.records, self.source, self.key = records, source, self.open_key
        self.records_key = key(records, source, seed, code_key("synthesis"))

    @property
    def features(self) -> set[str]:
        return {OUTSIDE} if self.synthetic else set()

    def as_analysed(self, people: pd.DataFrame) -> pd.DataFrame:
        return self._forms.typed(people)

    @cached_property
    def _forms(self) -> originals.Original:
        """Every column is a variable, in the frame's order, and every number is a quantity."""
        if self.records is None:
            raise InputError("Give `Chapter.open` the records that this chapter rates.")
        numeric = [*self.records.select_dtypes("number")]
        study = {"title": self.source.name, "variables": [*self.records], "numeric": numeric}
        return originals.Original.of_study(self.records, study)

    def _load(self) -> Original:
        if self.records is None:
            return Original(pd.DataFrame(), Study(self.source.name, ()), self.source)
        return Original(self._forms.people, self._forms.study, self.source)


def by_method(synthetic: Synthetic[Any]) -> dict[str, list[Any]]:
    """Each outside method's releases, under a name that a page and a command can both carry."""
    if not isinstance(synthetic, Mapping):
        synthetic = {OUTSIDE: synthetic} if len(synthetic) else {}
    found = {}
    for name, files in synthetic.items():
        if not isinstance(name, str) or not re.fullmatch(r"[^\s=-][^=\r\n]{0,39}", name):
            rule = "1 to 40 characters, with no `=`, and no dash or space at the start"
            raise InputError(f"{name!r} cannot name a method: use {rule}.")
        if name.strip().casefold() in TAKEN:
            raise InputError(f"The book uses the name {name!r} itself. Choose another.")
        found[name] = [files] if isinstance(files, str | Path | pd.DataFrame) else [*files]
        if not found[name]:
            raise InputError(f"The method {name!r} has no release. Give at least one file.")
    return found


def open_source(name: str) -> Provenance:
    """The records that a header names as `open_data`."""
    return Provenance("open", f"real records of {name}", protected=False)
