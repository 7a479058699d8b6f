"""How each step grows with ten times the records, and how it copes with awkward shapes.

python benchmarks/scale.py
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import psutil
from measure import RESULTS

import replication
from replication.reading.writing import write
from replication.scoring import score_release

SAR_RECORDS = 1_116_181
AWKWARD = """\
title = "Simulated"
variables = {names}
keys = ["v0", "v1", "v2", "v3"]
targets = ["v4"]
models = [{{outcome = "v4", positive = [0], predictors = ["v1", "v2", "v3"]}}]
tables = [{{rows = ["v0"], column = "v3"}}]
"""


def cases(folder: Path) -> Iterator[tuple[str, pd.DataFrame, str | Path]]:
    for times in (1, 10):
        yield "stand-in", replication.standin(times * SAR_RECORDS), "sar1991"
    shapes = {"100 variables": [5] * 100, "two 1,000-level variables": [1000, *[5] * 8, 1000]}
    for name, levels in shapes.items():
        people = chain(levels, records=100_000)
        (folder / "study.toml").write_text(AWKWARD.format(names=list(people)))
        yield name, people, folder / "study.toml"


def chain(levels: list[int], records: int) -> pd.DataFrame:
    """Each variable follows the one before it half of the time."""
    random = np.random.default_rng(0)
    columns, last = {}, random.integers(levels[0], size=records)
    for position, size in enumerate(levels):
        last = np.where(
            random.random(records) < 0.5, last % size, random.integers(size, size=records)
        )
        columns[f"v{position}"] = last
    return pd.DataFrame(columns)


def step(name: str, folder: Path, study_name: str | Path) -> dict[str, float]:
    """One step in a fresh process. Its memory counts its inputs, but not the libraries."""
    study, process = replication.load_study(study_name), psutil.Process()
    _ = replication.read, replication.synthesise, replication.rate
    floor = peak = process.memory_info().rss
    inputs = {"reading": [], "synthesis": ["reading"]}.get(name, ["reading", "synthesis"])
    frames = [joblib.load(folder / earlier) for earlier in inputs]
    call: Callable[[], object] = {
        "reading": lambda: replication.read(folder / "people.csv", study),
        "synthesis": lambda: replication.synthesise(*frames, study)[0],
        "scoring": lambda: score_release(*frames, study),
        "rating": lambda: replication.rate(*frames, study),
    }[name]
    done = threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - started
    done.set()
    joblib.dump(result, folder / name)
    return {"seconds": round(seconds, 2), "gigabytes": round((peak - floor) / 1e9, 2)}


def timings(folder: Path) -> Iterator[dict]:
    for data, people, study in cases(folder):
        write(people, folder / "people.csv")
        for name in ("reading", "synthesis", "scoring", "rating"):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                cost = fresh.submit(step, name, folder, study).result()
            print(data, len(people), name, cost, file=sys.stderr)
            yield {"data": data, "records": len(people), "step": name} | cost


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pd.DataFrame(timings(Path(scratch))).to_csv(RESULTS / "scale.csv", index=False)
