"""Step 9: notebooks are executed, staged, rendered by Jupyter Book and put in place."""

from replication.building.build import build

__all__ = ["build"]
