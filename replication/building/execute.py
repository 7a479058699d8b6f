"""Run the chapters, several at a time, and keep each one that finishes."""

import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import joblib
import nbformat
from tqdm import tqdm

from replication.building.kernel import Kernel
from replication.building.plan import Task
from replication.chapters import store
from replication.chapters.run import Run
from replication.errors import BuildError

MOST_AT_ONCE = 4
"""Each notebook holds its own copy of much of the data, and is itself threaded."""


def execute(
    tasks: Mapping[str, Task],
    run: Run,
    common: dict[str, Any],
    workers: dict[str, Any],
    scratch: Path,
) -> None:
    """Run every task that has no finished work under its key."""
    waiting = {
        name: task
        for name, task in tasks.items()
        if not (record := store.finished(run.build, name)) or record.key != task.key
    }
    cells = sum(len(task.source.notebook.cells) + 2 for task in waiting.values())
    at_once = min(workers["jobs"] or joblib.cpu_count(), MOST_AT_ONCE)
    # A kernel belongs to the event loop of the thread that started it.
    lanes = [(Kernel(scratch), ThreadPoolExecutor(1)) for _ in range(at_once)]
    running: dict[Future[float], tuple[str, int]] = {}
    bar = tqdm(total=cells, unit="cell", disable=None, leave=False)
    try:
        while waiting or running:
            for lane, (kernel, thread) in enumerate(lanes):
                busy = {*waiting, *(name for name, _ in running.values())}
                ready = [name for name, task in waiting.items() if busy.isdisjoint(task.reads)]
                if ready and all(lane != taken for _, taken in running.values()):
                    # Neighbours wait on the same releases, so lanes work from opposite ends.
                    name = ready[-(lane % 2)]
                    arguments = waiting.pop(name), run, common, workers, kernel, bar.update
                    running[thread.submit(_chapter, *arguments)] = name, lane
            bar.set_description(", ".join(name for name, _ in running.values()))
            # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                bar.write(f"{running.pop(future)[0]}: {future.result():.0f} s", file=sys.stderr)
    finally:
        bar.close()
        for kernel, thread in lanes:
            kernel.kill()
            thread.shutdown()
            kernel.kill()  # in case it was still starting


def _chapter(
    task: Task,
    run: Run,
    common: dict[str, Any],
    workers: dict[str, Any],
    kernel: Kernel,
    advance: Callable[[], object],
) -> float:
    from nbclient.exceptions import DeadKernelError
    from papermill import PapermillExecutionError

    source, name, started = task.source, task.source.name, time.perf_counter()
    folder = Path(tempfile.mkdtemp(dir=kernel.folder))
    assignment = {"name": name, "folder": str(folder), "hashes": run.hashes, **workers}
    if source.open_data:
        assignment["open_data"] = source.open_data
        common = common | {"data": None, "study": None, "synthetic": []}
    try:
        executed = kernel.run(source.notebook, common | task.parameters, assignment, advance)
    except PapermillExecutionError as error:
        protected = run.original.source.protected and not source.open_data
        raise BuildError(_failure(name, error, protected)) from None
    except DeadKernelError:
        raise BuildError(f"The chapter {name} was killed, perhaps for want of memory.") from None

    nbformat.write(executed, folder / "notebook.ipynb")
    seconds = round(time.perf_counter() - started, 1)
    made = task.key, source.run_key(run), task.parameters, task.settings, seconds
    store.Stamp(source.path, source.title, *made, source.open_data).write(folder)
    home = store.chapter_folder(run.build, name)
    if home.exists():
        shutil.rmtree(home.replace(folder.with_suffix(".old")))
    folder.replace(home)
    return seconds


def _failure(name: str, error: Any, protected: bool) -> str:
    if error.ename in {"InputError", "OSError", "MemoryError"}:
        return f"The chapter {name} failed: {error.evalue}"
    if protected:
        detail = (
            f"{error.source}\n\nThe error's message is withheld, as it may quote a record. "
            "Run the notebook by hand to see it."
        )
    else:
        detail = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
    return f"The chapter {name} failed with {error.ename} in this cell:\n\n{detail}"
