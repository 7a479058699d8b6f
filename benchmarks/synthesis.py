"""Time synthesis beside synthpop-py, from a frame in memory to frames in memory.

    python benchmarks/synthesis.py

Times are wall seconds with every core allowed, imports and compilation left out. Each side uses its
default CART, and fits once however many releases it draws. Ours is the median of five runs; the
peer, which takes minutes, runs once.
"""

import json
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import pandas as pd
from peers import peer_python, report

import replication
from replication.study import Study
from replication.synthesis.methods import releases

HERE = Path(__file__).parent
PEER = "synthpop-py==0.1.3"
DRAWS = {"one release": 1, "ten releases": 10}


def main() -> None:
    python, rows = peer_python("synthpop", PEER), []
    for name in ("ons2011", "acs"):
        study = replication.load_study(name)
        people = replication.read(replication.census(name), study)
        theirs = peer_seconds(python, people, study)
        for method in ("cart", "cart-rates"):
            draw_all(people, study, method, 1)
            for task, m in DRAWS.items():
                ours = seconds(partial(draw_all, people, study, method, m), runs=5)
                rows.append(
                    (f"{method}, {task}", name, ours, PEER.replace("==", " "), theirs[m - 1])
                )
    rows += [(task, "stand-in", ours, None, None) for task, ours in standin_seconds().items()]
    report("synthesis", rows)


def standin_seconds() -> dict[str, float]:
    """The 28 variables of the 2020 paper's Appendix C, on 1,116,181 records."""
    study = replication.load_study("sar1991")
    study = Study(study.title, study.variables[:28], study.numeric, missing=study.missing)
    people, fitted = replication.standin()[list(study.variables)], []
    fit = seconds(lambda: fitted.append(releases(people, study, "cart")))
    return {"cart, fit 28 variables": fit, "cart, one draw": seconds(lambda: next(fitted[0]))}


def draw_all(people: pd.DataFrame, study: Study, method: str, m: int) -> list[pd.DataFrame]:
    return list(releases(people, study, method, m=m))


def seconds(task: Callable[[], object], runs: int = 1) -> float:
    return median(repeat(task, number=1, repeat=runs))


def peer_seconds(python: Path, people: pd.DataFrame, study: Study) -> list[float]:
    """The time from the start of the fit to the end of each draw."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "people.csv"
        people.to_csv(path, index=False)
        draws = str(max(DRAWS.values()))
        command = [python, HERE / "synthpop_peer.py", path, draws, *study.numeric]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__":
    main()
