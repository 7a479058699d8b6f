"""Finished work kept on disk, under a key of everything that it depends on."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import joblib
import numpy as np
import pandas as pd
from filelock import FileLock

T = TypeVar("T")

PACKAGE = Path(__file__).parent
NUMERICAL_LIBRARIES = ("numpy", "pandas", "numba", "scipy", "scikit-learn", "statsmodels")


def cached(folder: Path, name: str, stamp: str, compute: Callable[[], T]) -> T:
    """Compute once, however many processes ask. Arrays come back memory-mapped and read-only."""
    path = entry(folder, name, stamp)
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            if not path.exists():
                partial = path.with_suffix(".partial")
                partial.touch(mode=0o600)
                joblib.dump(compute(), partial)
                partial.replace(path)
    return joblib.load(path, mmap_mode="r")


def entry(folder: Path, name: str, stamp: str) -> Path:
    return folder / f"{name}-{stamp}.joblib"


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
        path
        for step in steps
        for path in (PACKAGE / step).rglob("*")
        if path.suffix in {".py", ".toml", ".csv", ".json"}
    )
    return key([sha256(path) for path in files], [version(name) for name in NUMERICAL_LIBRARIES])


def _fingerprint(value: object) -> object:
    if isinstance(value, pd.DataFrame):
        rows = pd.util.hash_pandas_object(value, index=False).to_numpy()
        return [list(map(str, value.columns)), hashlib.sha256(rows).hexdigest()]
    if isinstance(value, np.ndarray):
        return [value.shape, joblib.hash(value, coerce_mmap=True)]
    return repr(value)
