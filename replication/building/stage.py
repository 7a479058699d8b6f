"""Turn executed notebooks and prose pages into the folder that Jupyter Book renders."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.util.console import strip_colors

from replication.building.plan import Source, Task, contents, needs
from replication.chapters import prose, store
from replication.chapters.run import Run, open_source
from replication.errors import BuildError

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def render(
    root: Path, notebooks: Mapping[str, Source], tasks: Mapping[str, Task], run: Run, stage: Path
) -> Path:
    """Build the HTML under `stage`, and return its folder. Any warning is a failure."""
    notice = _banner(run)
    shutil.copytree(root / "book", stage / "book")
    shutil.copy(root / "_config.yml", stage)
    shutil.copy(
        str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)), stage / "book/_static"
    )
    for path in (stage / "book").rglob("*.md"):
        title, _, body = path.read_text(encoding="utf-8").partition("\n")
        _write(path, f"{title}\n\n{notice}\n{body}")

    toc = contents(root)
    theirs = "own" in run.features
    usual = {name: source for name, source in notebooks.items() if source.is_usual(run)}
    listed = usual | {name: task.source for name, task in tasks.items()}
    openers = [s.path for n, s in usual.items() if s.header.get("opens") and (theirs or n in tasks)]
    front = openers[0] if openers else toc["root"]
    absent = {}
    for name, source in notebooks.items():
        page = "index" if source.path == front else source.path
        if name in tasks:
            folder = store.chapter_folder(run.build, name)
            for kind in ("figures", "tables"):
                shutil.copytree(folder / kind, stage / kind, dirs_exist_ok=True)
            _write(
                stage / "sources" / f"{name}.py", (root / f"{source.path}.py").read_text("utf-8")
            )
            executed = nbformat.read(folder / "notebook.ipynb", as_version=4)
            unwanted = "papers" if theirs else "own"
            executed.cells = [c for c in executed.cells if unwanted not in c.metadata.tags]
            own = _banner(run, source.header.get("shows", ""), source.open_data)
            staged = _page(executed, own, _parameters(tasks[name], run), source.path == toc["root"])
            _write(stage / f"{page}.ipynb", nbformat.writes(staged))
        elif name in listed or not theirs:
            _write(stage / f"{page}.md", _absent(source, run, notice))
        else:
            absent[page] = _absent(source, run, notice)
    pages = "".join(
        p.read_text("utf-8") for end in ("md", "ipynb") for p in stage.rglob(f"*.{end}")
    )
    for page in (page for page in absent if page in pages):  # each takes time to render
        _write(stage / f"{page}.md", absent[page])
    hidden = {source.path for name, source in notebooks.items() if name not in listed}
    first = [s.path for s in usual.values() if theirs and "shows" not in s.header]
    _write(stage / "_toc.yml", yaml.safe_dump(_contents(toc, front, hidden, first)))

    command = "from jupyter_book.cli.main import main; main()"
    options = ["build", str(stage), "--all", "-W", "-n", "--keep-going", "-q"]
    done = subprocess.run(
        [sys.executable, "-c", command, *options],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONUTF8": "1"},
    )
    if done.returncode:
        complaints = strip_colors(done.stderr.partition("Traceback")[0].strip() or done.stderr)
        raise BuildError(f"Jupyter Book failed:\n{complaints.replace(str(stage), '')}")
    return stage / "_build" / "html"


def _banner(run: Run, shows: str = "", open_data: str = "") -> str:
    """The line under every title, which says which data made the page."""
    source = open_source(open_data) if open_data else run.original.source
    return str(prose.render("banner.md", source=source, quick=run.quick, shows=shows))


def _page(notebook: NotebookNode, notice: str, parameters: str, is_root: bool) -> NotebookNode:
    """Computed Markdown becomes real Markdown, and the verdict moves under the title.

    The usual front page is left in its own order, since a newcomer needs the question first.
    """
    first, *rest = notebook.cells
    title, _, opening = first.source.partition("\n")
    verdicts: list[NotebookNode] = []
    beneath: list[NotebookNode] = []
    cells = [new_markdown_cell(opening)]
    for cell in rest:
        tags = cell.metadata.get("tags", [])
        if "parameters" in tags:
            cells += [] if is_root else [new_markdown_cell(parameters)]
        elif cell.cell_type != "code":
            cells.append(cell)
        else:
            lifted = [output for output in cell.outputs if _myst(output)]
            cell.outputs = [output for output in cell.outputs if not _myst(output)]
            if "narrative" not in tags:
                cells.append(cell)
            for output in lifted:
                into = verdicts if output.metadata.get("verdict") and not is_root else cells
                into = beneath if output.metadata.get("front") else into
                into.append(new_markdown_cell(_myst(output)))
    notebook.cells = [new_markdown_cell(f"{title}\n\n{notice}"), *verdicts, *beneath, *cells]
    return notebook


def _myst(output: NotebookNode) -> str:
    return output.get("metadata", {}).get("myst") or output.get("data", {}).get("text/markdown", "")


def _parameters(task: Task, run: Run) -> str:
    values = {"seed": run.seed, **task.parameters}
    rows = "\n".join(f"| `{name}` | `{value!r}` |" for name, value in values.items())
    name = task.source.name
    return (
        ":::{dropdown} Parameters in force\n:class-container: parameters\n"
        f"| Parameter | Value |\n|---|---|\n{rows}\n\n"
        f"To change one, {{download}}`download the notebook </sources/{name}.py>`, "
        "or run this in the folder and environment that built the book. "
        "A file kept outside that folder needs its path.\n\n"
        f"```text\n{store.command(run, task.settings, name)} --set NAME=VALUE\n```\n:::"
    )


def _absent(source: Source, run: Run, notice: str) -> str:
    """A page for a chapter that did not run, so that links to it still lead somewhere."""
    if source.is_usual(run):
        return f"# {source.title}\n\n{notice}\n\nThis chapter was left out by `--only`.\n"
    reason = f"This chapter is not part of this book: it needs {needs(source)}."
    if source.applies(run):
        reason = (
            "The book on your own study holds this chapter only if you ask for it. "
            f"To add it, repeat the build with `--only {source.name}`."
        )
    return f"---\norphan: true\nnosearch: true\n---\n# {source.title}\n\n{notice}\n\n{reason}\n"


def _contents(
    toc: dict[str, Any], front: str, hidden: set[str], first: list[str]
) -> dict[str, Any]:
    """The front page trades places with the usual one, and the pages in `first` lead the rest."""
    leading = [{"file": path} for path in first if path not in (front, toc["root"])]
    parts = [{"caption": "Your data", "chapters": leading}] if leading else []
    for part in toc["parts"]:
        entries = [{"file": toc["root"]} if e["file"] == front else e for e in part["chapters"]]
        chapters = [e for e in entries if e["file"] not in hidden and e not in leading]
        parts += [part | {"chapters": chapters}] if chapters else []
    return toc | {"root": "index", "parts": parts}


def _write(path: Path, content: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
