"""Have other synthesisers make their releases, which `rivals.py` then scores.

    python benchmarks/rival_runs.py

Each runs with its defaults, on one thread, in an environment of its own. This takes hours, so every
finished release is kept under `.peers/releases`, and a second run makes only the missing ones.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd
from peers import HOME, peer_python

import replication
from replication.scoring.splits import split

CENSUSES = ("acs", "ons2011")
SEEDS = range(3)
TORCH = "torch==2.13.0"
RIVALS = {
    "ARF": ("arfpy==0.1.1", "pandas<3"),
    "synthpop-py": ("synthpop-py==0.1.3",),
    "TabularARGN": ("mostlyai-engine==2.7.3", TORCH),
    "MST": ("dpmm==0.1.9",),
    "CTGAN": ("sdv==2.0.0", TORCH),
}
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
SETTINGS = dict.fromkeys([*THREADS, "HF_HUB_OFFLINE", "DO_NOT_TRACK"], "1")


def main(rivals: list[str]) -> None:
    failed = []
    for seed, rival, census in product(SEEDS, rivals, CENSUSES):
        study = replication.load_study(census)
        original = split(replication.read(replication.census(census), study), seed).original
        home = home_of(census, seed, original)
        failed += run(rival, home, seed, study.numeric)
    finish(failed)


def run(rival: str, home: Path, seed: int, numeric: Sequence[str], draws: int = 1) -> list[str]:
    """Make a rival's releases in `home`, unless they are there. Gives its log, if it fails."""
    if (home / f"{rival}.json").exists():
        return []
    print(f"Running {rival} on {home.name}", flush=True)
    script = Path(__file__).with_name("rival_peer.py")
    command = [python_of(rival), script, rival, str(seed), str(draws), *numeric]
    with (home / f"{rival}.log").open("w") as log:
        options = {"cwd": home, "env": os.environ | SETTINGS, "stdout": log, "stderr": log}
        return [log.name] if subprocess.run(command, **options).returncode else []


def finish(failed: list[str]) -> None:
    if failed:
        sys.exit("\n".join(["Finished, but some runs failed. Their logs:", *failed]))
    print("Finished.")


def home_of(census: str, seed: int, original: pd.DataFrame) -> Path:
    """The folder of a split's releases, which must have been made from this very original."""
    path = HOME / "releases" / f"{census}-{seed}" / "original.csv"
    text = original.to_csv(index=False, lineterminator="\n")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    elif path.read_text() != text:
        sys.exit(f"The releases in {path.parent} come from other records. Move that folder away.")
    return path.parent


@cache
def python_of(rival: str) -> Path:
    python = peer_python(RIVALS[rival][0].partition("==")[0], *RIVALS[rival])
    if rival == "TabularARGN":
        # It needs neither, and cannot be imported while they are there.
        unwanted = ["torchvision", "torchaudio"]
        subprocess.run([python, "-m", "pip", "uninstall", "-qy", *unwanted], check=True)
    return python


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=RIVALS, default=list(RIVALS))
    arguments = parser.parse_args()
    main(arguments.only)
