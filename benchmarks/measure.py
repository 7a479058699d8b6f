"""Wall time and peak memory of a whole process tree."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

RESULTS = Path(__file__).parent / "results"
COMMAND = Path(sys.executable).with_name("replication")


def measure(command: Sequence[object], **options: Any) -> dict[str, float]:
    """Memory is the proportional set size, so that a page shared by kernels counts once."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        pause = min(0.005 + (time.perf_counter() - started) / 100, 1.0)
        with suppress(psutil.TimeoutExpired):
            if process.wait(pause):
                raise RuntimeError(f"{command} failed")
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return {"seconds": round(time.perf_counter() - started, 2), "gigabytes": round(peak / 1e9, 2)}
