"""Step 1: study files, data files and published tables become typed values and pandas frames."""

import tomllib
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[1] / "data"


def facts(name: str) -> dict[str, Any]:
    """One of the package's own TOML files, by its path within `data` and without its suffix."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))
