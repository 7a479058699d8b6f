"""A Jupyter kernel that papermill runs one notebook after another in."""

import ast
import copy
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbformat import NotebookNode

from replication.building.plan import assignments
from replication.chapters.run import ASSIGNMENT

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}

# The work is already spread over the cores, and sums then add up in one order.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

CLEAN_SLATE = """\
get_ipython().reset()
__import__("gc").collect()
__import__("os").environ[{name!r}] = {assignment!r}
"""


class Manager(AsyncKernelManager):
    """papermill opens a client for each notebook, but closes it only if the kernel is its own."""

    latest: AsyncKernelClient | None = None

    def client(self, **options: Any) -> AsyncKernelClient:  # type: ignore[override]
        self.latest = super().client(**options)
        return self.latest


class Kernel:
    """Importing the libraries costs more than many chapters do, so they stay loaded.

    Each notebook starts with no variables. CI re-runs each in a kernel of its own, under nbval.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # With no kernel folders to search, this interpreter's kernel is the only one.
        specs = KernelSpecManager(kernel_dirs=[])
        self.manager = Manager(kernel_spec_manager=specs, transport_encryption="auto")

    def run(
        self,
        source: NotebookNode,
        parameters: dict[str, Any],
        assignment: dict[str, Any],
        advance: Callable[[], object],
    ) -> NotebookNode:
        """The executed notebook. A failed one is never saved: its traceback could hold a record."""
        import papermill

        if not self.manager.has_kernel:
            ensure_event_loop(prefer_selector_loop=True)  # ZeroMQ needs this kind on Windows
            run_sync(self.manager.start_kernel)(env=os.environ | ONE_THREAD, cwd=str(self.folder))
        notebook = copy.deepcopy(source)
        notebook.metadata = nbformat.from_dict({"kernelspec": KERNELSPEC})
        preamble = CLEAN_SLATE.format(name=ASSIGNMENT, assignment=json.dumps(assignment))
        notebook.cells.insert(0, nbformat.v4.new_code_cell(preamble))
        path = self.folder / f"{assignment['name']}.ipynb"
        nbformat.write(notebook, path)
        try:
            executed = papermill.execute_notebook(
                str(path),
                None,
                parameters,
                km=self.manager,
                progress_bar=False,
                request_save_on_cell_execute=False,
                on_cell_start=lambda **_: advance(),
            )
        finally:
            if self.manager.latest:
                self.manager.latest.stop_channels()
        return _tidy(executed, parameters)

    def kill(self) -> None:
        """Safe to call from any thread. A notebook that is running fails at once."""
        if process := getattr(self.manager.provisioner, "process", None):
            process.kill()
            process.wait()
            self.manager.cleanup_connection_file()


def _tidy(notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    """Make equal runs give equal files, and the values in force the notebook's own defaults.

    A later papermill call replaces the injected cell, and would fall back to the stand-in.
    """
    notebook.metadata.pop("papermill")
    notebook.cells = [c for c in notebook.cells[1:] if "injected-parameters" not in c.metadata.tags]
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata = nbformat.from_dict({"tags": cell.metadata.tags})
        if "parameters" in cell.metadata.tags:
            cell.source = _with_values(cell.source, parameters)
    for count, cell in enumerate((c for c in notebook.cells if c.cell_type == "code"), start=1):
        for node in (cell, *cell.outputs):
            if "execution_count" in node:
                node.execution_count = count
    return notebook


def _with_values(source: str, parameters: dict[str, Any]) -> str:
    """A parameters cell with new values, and its comments as they were."""
    rewritten = f"\n{source}"
    for name, line in assignments(source).items():
        if name in parameters:
            old = ast.get_source_segment(source, line)
            rewritten = rewritten.replace(f"\n{old}", f"\n{name} = {parameters[name]!r}", 1)
    return rewritten[1:]
