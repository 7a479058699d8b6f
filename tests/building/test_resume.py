"""A real process, killed with no chance to tidy up."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

MOMENTS = [
    "cache/*/original-*",
    "cache/*/release1-*",
    ".work/chapters/mean/stamp.json",
    ".work/chapters/index/stamp.json",
    ".work/unfinished/stage/_build",
]


def test_a_build_killed_at_five_moments_resumes_to_identical_results(toy, built_once):
    options = {name: str(path) for name, path in toy.options.items()}
    program = (
        "from pathlib import Path; from replication import build; "
        f"build(**{{name: Path(path) for name, path in {options!r}.items()}})"
    )
    for moment in MOMENTS:
        process = psutil.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL)
        while not any(toy.out.glob(moment)):
            assert process.poll() is None, f"the build ended before {moment}"
            time.sleep(0.01)
        family = [*process.children(recursive=True), process]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
        if sys.platform == "win32":  # where a dying process still locks its files
            psutil.wait_procs(family)
        assert not (toy.out / "html").exists()

    finished = (toy.out / MOMENTS[2]).stat().st_mtime_ns
    assert toy.build().exists()
    assert (toy.out / MOMENTS[2]).stat().st_mtime_ns == finished
    for table in ("means.csv", "total.csv"):
        expected = (built_once.out / "results" / table).read_bytes()
        assert (toy.out / "results" / table).read_bytes() == expected
