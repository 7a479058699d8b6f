"""Finished work kept on disk, under a key of everything that it depends on."""

import hashlib
import json
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock

T = TypeVar("T")

PACKAGE = Path(__file__).parent
NUMERICAL_LIBRARIES = ("numpy", "pandas", "numba", "scipy", "scikit-learn", "statsmodels")
ALIGNMENT = 64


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
    """A short digest of settings, frames and arrays."""
    text = json.dumps(parts, sort_keys=True, default=_fingerprint)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_key(*steps: str) -> str:
    """A digest of some folders of this package, and of the libraries that do their arithmetic."""
    files = sorted(
        (path.relative_to(PACKAGE).as_posix(), sha256(path))
        for step in steps
        for path in (PACKAGE / step).rglob("*")
        if path.suffix in {".py", ".toml", ".csv", ".json"}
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


def _fingerprint(value: object) -> object:
    if isinstance(value, pd.DataFrame):
        rows = pd.util.hash_pandas_object(value, index=False).to_numpy()
        return [list(map(str, value.columns)), hashlib.sha256(rows).hexdigest()]
    if isinstance(value, np.ndarray):
        return [value.shape, joblib.hash(value, coerce_mmap=True)]
    return repr(value)
