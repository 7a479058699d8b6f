"""What the comparisons with other tools share: the peers' environments, and the results table."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from measure import RESULTS

HOME = Path(__file__).resolve().parent / ".peers"


def peer_python(name: str, *packages: str) -> Path:
    """A peer pins its own dependencies, so it gets an environment of its own."""
    home = HOME / name
    python = home / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def report(name: str, rows: Sequence[tuple]) -> None:
    """Save and print the timings, with the peer's time over ours."""
    table = pd.DataFrame(rows, columns=["task", "data", "ours_seconds", "peer", "peer_seconds"])
    table = table.assign(ratio=(table.peer_seconds / table.ours_seconds).round(1)).round(5)
    RESULTS.mkdir(exist_ok=True)
    table.to_csv(RESULTS / f"{name}.csv", index=False)
    print(table.to_string(index=False))
