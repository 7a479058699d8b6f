"""The two papers' tables, exactly as printed."""

import pandas as pd

from replication.reading import DATA


def published(name: str) -> pd.DataFrame:
    """One printed table, such as `taub-table3` or `elliot-appendixB`."""
    return pd.read_csv(DATA / "published" / f"{name}.csv")
