"""Time whole builds. "Cold" is an empty output folder and no compiled kernels.

python benchmarks/builds.py FOLDER_TO_BUILD_IN
"""

import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import psutil
from measure import COMMAND, RESULTS, measure

import replication
from replication.chapters.store import SOURCES

PAPER = SOURCES / "notebooks" / "papers" / "champion_1996.py"


def timings(scratch: Path) -> Iterator[dict]:
    def build(task: str, out: str, *options: object, kernels: str = "") -> dict:
        environment = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "kernels" / (kernels or out))}
        command = [COMMAND, "build", "--out", scratch / out, *options]
        cost = measure(command, env=environment)
        disk = sum(path.stat().st_size for path in (scratch / out).rglob("*")) / 1e9
        return {"task": task, **cost, "disk": round(disk, 2)}

    yield build("Default book, cold", "standin")
    yield build("Default book, nothing changed", "standin")
    source = PAPER.read_bytes()
    try:
        PAPER.write_bytes(source + b"# An edit.\n")
        yield build("Default book, one paper edited", "standin")
    finally:
        PAPER.write_bytes(source)
    yield build("Quick book, cold", "quick", "--quick")
    yield build("Quick book, kernels compiled", "quick-again", "--quick", kernels="quick")
    for study in ("ons2011", "acs"):
        yield build(f"Book on {study}, cold", study, "--study", study)
    task = "Your own book, 100,000 records and two methods, kernels compiled"
    yield build(task, "own", *own_study(scratch / "files"), kernels="ons2011")


def own_study(folder: Path) -> list[object]:
    """The options for a CSV file, the study that `init` proposes, and two methods' releases."""
    folder.mkdir()
    data, study = folder / "people.csv", folder / "study.toml"
    people = pd.read_csv(replication.census("ons2011"))
    people.sample(100_000, random_state=1).to_csv(data, index=False)
    study.write_text(replication.starter(data), encoding="utf-8")
    options: list[object] = ["--data", data, "--study", study]
    for name, method in {"first": "cart", "second": "cart-rates"}.items():
        (release,) = replication.synthesise(data, study, method=method, m=1, seed=1)
        release.to_csv(folder / f"{name}.csv", index=False)
        options += ["--synthetic", f"{name}={folder / name}.csv"]
    return options


def machine() -> dict[str, object]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return {
        "processor": next(line.partition(": ")[2] for line in lines if "model name" in line),
        "cores": os.cpu_count(),
        "gigabytes": round(psutil.virtual_memory().total / 2**30),
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True)
    table = pd.DataFrame(timings(folder))
    table.to_csv(RESULTS / "builds.csv", index=False)
    pd.DataFrame([machine()]).to_csv(RESULTS / "machine.csv", index=False)
    print(table.to_string(index=False))
