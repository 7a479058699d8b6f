"""The two papers' tables, exactly as printed."""

from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parents[1] / "data" / "published"
COUNTS = "-counts.toml"
"""After a layout's name, the file of counts published for data in that layout."""


def published(name: str) -> pd.DataFrame:
    """One printed table, such as `taub-table3` or `elliot-appendixB`."""
    return pd.read_csv(FOLDER / f"{name}.csv")
