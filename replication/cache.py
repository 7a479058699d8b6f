"""Finished work kept on disk, under a key of everything that it depends on."""

import hashlib
import json
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock

T = TypeVar("T")

PACKAGE = Path(__file__).parent
NUMERICAL_LIBRARIES = ("numpy", "pandas", "numba", "scipy", "scikit-learn", "statsmodels")
ALIGNMENT = 64
STEPS = (
    *("errors", "cache", "workers", "data", "study", "reading", "simulation", "synthesis"),
    *("estimation", "scoring", "rating", "chapters", "judging", "building", "cli"),
)
"""The parts of the package. Each imports only from those before it."""


def cached(folder: Path, name: str, stamp: str, compute: Callable[[], T]) -> T:
    """Compute once, however many processes ask. Arrays come back memory-mapped and read-only.

    Where the folder cannot be written to, the work is done and not kept.
    """
    path = entry(folder, name, stamp)
    with suppress(OSError):
        return _load(path)
    with ExitStack() as held:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_suffix(".lock"), mode=0o600))
        except OSError:
            return compute()
        if not path.exists():
            _dump(compute(), path)
    return _load(path)


def entry(folder: Path, name: str, stamp: str) -> Path:
    return folder / f"{name}-{stamp}.pickle"


def key(*parts: object) -> str:
    """A short digest of settings, studies and frames."""
    text = json.dumps(parts, default=_contents)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_key(step: str) -> str:
    """A digest of a step, of those that it may call, and of the libraries that do their sums."""
    steps = STEPS[: STEPS.index(step) + 1]
    files = sorted(
        (name.as_posix(), sha256(path))
        for path in PACKAGE.rglob("*")
        if path.suffix in {".py", ".toml", ".csv", ".md", ".mplstyle"}
        and (name := path.relative_to(PACKAGE)).parts[0].removesuffix(".py") in steps
    )
    return key(files, [version(name) for name in NUMERICAL_LIBRARIES])


def _dump(value: object, path: Path) -> None:
    """A pickle without its arrays and the arrays' sizes, and then each array, aligned."""
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    arrays = [buffer.raw() for buffer in buffers]
    partial = path.with_suffix(".partial")
    partial.touch(mode=0o600)
    with partial.open("wb") as file:
        pickle.dump((outline, [array.nbytes for array in arrays]), file)
        for array in arrays:
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(array)
    partial.replace(path)


def _load(path: Path) -> Any:
    """Arrow's maps outlive their file descriptor. Python's hold one each, and a Mac allows 256."""
    with path.open("rb") as file:
        outline, sizes = pickle.load(file)
        end = file.tell()
    with pa.memory_map(str(path)) as mapped:
        whole = mapped.read_buffer()
    arrays = []
    for size in sizes:
        start = end + -end % ALIGNMENT
        arrays.append(whole.slice(start, size))
        end = start + size
    return pickle.loads(outline, buffers=arrays)


def _contents(value: Any) -> object:
    """What JSON cannot write by itself. Anything else is refused: a `repr` may be cut short."""
    if isinstance(value, pd.DataFrame):
        rows = pd.util.hash_pandas_object(value, index=False).to_numpy()
        kinds = [[kind, *getattr(kind, "categories", ())] for kind in value.dtypes]
        labels = [repr(label) for part in (value.columns, *kinds) for label in part]
        return [labels, hashlib.sha256(rows).hexdigest()]
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return value.tolist()
    if is_dataclass(value):
        return [type(value).__name__, vars(value)]
    raise TypeError(f"A {type(value).__name__} cannot be part of a key.")
