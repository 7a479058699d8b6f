"""Replicate two studies of synthetic census data, and judge any release the same way.

The steps load on first use, so that importing the package and `replication --help` stay quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Study": "reading.study",
    "load_study": "reading.study_file",
    "read": "reading.people",
    "starter": "reading.starter",
    "standin": "simulation",
    "synthesise": "synthesis",
    "score": "scoring",
    "rate": "rating",
    "build": "building",
    "verify": "building.verify",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
