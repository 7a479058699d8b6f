"""Run the notebooks with papermill, several at a time, and keep each one that finishes."""

import ast
import copy
import json
import os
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
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from tqdm import tqdm

from replication.building.plan import Task, assignments
from replication.chapters import store
from replication.chapters.chapter import ASSIGNMENT
from replication.chapters.run import Run
from replication.errors import BuildError

MOST_AT_ONCE = 4
"""Each notebook holds its own copy of much of the data, and is itself threaded."""

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def execute(
    tasks: Mapping[str, Task], run: Run, common: dict[str, Any], workers: dict[str, Any]
) -> None:
    """Run every task that has no finished work under its key."""
    waiting = {
        name: task
        for name, task in tasks.items()
        if not (record := store.finished(run.build, name)) or record.key != task.key
    }
    if not waiting:
        return
    cells = sum(len(task.source.notebook.cells) + 1 for task in waiting.values())
    at_once = min(workers["jobs"] or joblib.cpu_count(), MOST_AT_ONCE)
    running: dict[Future[float], str] = {}
    kernels: list[AsyncKernelManager] = []
    with (
        ThreadPoolExecutor(at_once) as pool,
        tqdm(total=cells, unit="cell", disable=None, leave=False) as bar,
    ):
        try:
            while waiting or running:
                busy = {*waiting, *running.values()}
                ready = [name for name, task in waiting.items() if busy.isdisjoint(task.reads)]
                for name in ready[: at_once - len(running)]:
                    arguments = waiting.pop(name), run, common, workers, kernels, bar.update
                    running[pool.submit(_chapter, *arguments)] = name
                bar.set_description(", ".join(running.values()))
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    bar.write(f"{running.pop(future)}: {future.result():.0f} s", file=sys.stderr)
        finally:
            for kernel in kernels:
                if process := getattr(kernel.provisioner, "process", None):
                    process.kill()


def _chapter(
    task: Task,
    run: Run,
    common: dict[str, Any],
    workers: dict[str, Any],
    kernels: list[AsyncKernelManager],
    advance: Callable[[], object],
) -> float:
    import papermill
    from nbclient.exceptions import DeadKernelError

    name, started = task.source.name, time.perf_counter()
    folder = Path(tempfile.mkdtemp(dir=store.work_folder(run.build) / "unfinished"))
    environment = os.environ | {
        ASSIGNMENT: json.dumps({"name": name, "folder": str(folder), **workers}),
        # The work is already spread over the cores, and sums then add up in one order.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    }

    class Kernel(AsyncKernelManager):
        """This interpreter's kernel, whichever others are installed."""

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
            self.transport_encryption = "auto"
            kernels.append(self)
            await super().start_kernel(**options | {"env": environment, "cwd": str(folder)})

    notebook = copy.deepcopy(task.source.notebook)
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNELSPEC})
    nbformat.write(notebook, folder / "notebook.ipynb")
    changed = {k: v for k, v in task.parameters.items() if v != task.source.defaults[k]}
    try:
        executed = papermill.execute_notebook(
            str(folder / "notebook.ipynb"),
            None,  # a failed notebook's traceback could hold a record, so it is never saved
            common | changed,
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=Kernel,
            shutdown_kernel="immediate",
            on_cell_start=lambda **_: advance(),
        )
    except papermill.PapermillExecutionError as error:
        raise BuildError(_failure(name, error, run.original.source.protected)) from None
    except DeadKernelError:
        raise BuildError(f"The chapter {name} was killed, perhaps for want of memory.") from None

    nbformat.write(_tidy(executed, common | changed), folder / "notebook.ipynb")
    seconds = round(time.perf_counter() - started, 1)
    source = task.source
    store.Record(
        source.path, source.title, task.key, run.key, task.parameters, task.settings, seconds
    ).write(folder)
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


def _tidy(notebook: nbformat.NotebookNode, parameters: dict[str, Any]) -> nbformat.NotebookNode:
    """Make equal runs give equal files, and the values in force the notebook's own defaults.

    A later papermill call replaces the injected cell, and would fall back to the stand-in.
    """
    notebook.metadata.pop("papermill")
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.tags]
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata = nbformat.from_dict({"tags": cell.metadata.tags})
        if "parameters" in cell.metadata.tags:
            cell.source = _with_values(cell.source, parameters)
    return notebook


def _with_values(source: str, parameters: dict[str, Any]) -> str:
    """A parameters cell with new values, and its comments as they were."""
    rewritten = f"\n{source}"
    for name, line in assignments(source).items():
        if name in parameters:
            old = ast.get_source_segment(source, line)
            rewritten = rewritten.replace(f"\n{old}", f"\n{name} = {parameters[name]!r}", 1)
    return rewritten[1:]
