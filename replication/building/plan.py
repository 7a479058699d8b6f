"""Which notebooks a build runs, with which parameters, under which keys."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jupytext
import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from replication.cache import key, sha256
from replication.chapters import defaults, store
from replication.chapters.run import DEFAULT_STUDY, Run
from replication.errors import InputError, suggestion


@dataclass(frozen=True)
class Source:
    """A notebook, and what its header declares under `replication`."""

    path: str
    notebook: NotebookNode
    parameters: dict[str, Any]
    lighter: dict[str, Any]
    """Values for a quick build."""
    own: dict[str, Any]
    """Values for the book on a user's own study."""
    header: dict[str, Any]

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def title(self) -> str:
        return self.notebook.cells[0].source.splitlines()[0].removeprefix("# ")

    @property
    def open_data(self) -> str:
        """The name of the records that it loads for itself, if it does."""
        return self.header.get("open_data", "")

    def applies(self, run: Run) -> bool:
        """A chapter on its own records is part of the default book, but not of another study's."""
        wanted = [DEFAULT_STUDY] if self.open_data else []
        return {*wanted, *self.header.get("needs", [])} <= run.features

    def is_usual(self, run: Run) -> bool:
        """Whether it is in the book without being named."""
        return self.applies(run) and not ("own" in run.features and self.header.get("on_request"))

    def run_key(self, run: Run) -> str:
        return run.open_key if self.open_data else run.key


@dataclass(frozen=True)
class Task:
    """A chapter of this build. `settings` are the parameters that the user changed."""

    source: Source
    parameters: dict[str, Any]
    settings: dict[str, Any]
    reads: tuple[str, ...]
    key: str


def contents(root: Path) -> dict[str, Any]:
    return yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))


def sources(root: Path) -> dict[str, Source]:
    """The notebooks that `_toc.yml` lists, in its order."""
    paths = [path for path in _pages(contents(root)) if path.startswith("notebooks/")]
    found = {Path(path).name: _source(root, path) for path in paths}
    if len(found) < len(paths):
        raise InputError("Two notebooks in _toc.yml share a file name. Rename one.")
    return found


def plan(
    root: Path,
    notebooks: Mapping[str, Source],
    run: Run,
    only: Sequence[str],
    settings: Mapping[str, Any],
) -> dict[str, Task]:
    """The chapters of the book, each after those that it reads.

    With `only`, that is the named chapters, what they read, and whatever this folder already
    holds from the same run. `settings` then change the named chapters alone. A chapter that
    is there only on request is added to the usual ones.
    """
    usable = {name: source for name, source in notebooks.items() if source.applies(run)}
    named = {_named(name, notebooks, usable) for name in only} or set(usable)
    settings = _checked(settings, [usable[name] for name in usable if name in named])
    usual = {name for name, source in usable.items() if source.is_usual(run)}
    reads = {name: _reads(source, usable) for name, source in usable.items()}
    order = list(TopologicalSorter(reads).static_order())
    order.sort(key=lambda name: (_depth(name, reads), list(usable).index(name)))

    records = {name: store.finished(run.build, name) for name in usable}
    kept = {n: it for n, it in records.items() if it and it.run == usable[n].run_key(run)}
    wanted = set(kept) | (named if only else set()) | (set() if only and named <= usual else usual)
    for name in reversed(order):
        wanted |= set(reads[name]) if name in wanted else set()
    # A requested chapter that reads the usual ones' results expects every method in them.
    lean = usual if "own" in run.features and not any(reads[n] for n in wanted - usual) else ()

    tasks: dict[str, Task] = {}
    for name in (name for name in order if name in wanted):
        source = usable[name]
        changed = settings if name in named else kept[name].settings if name in kept else {}
        changed = {k: v for k, v in changed.items() if k in source.parameters}
        parameters = source.parameters | (source.own if name in lean else {})
        parameters |= (source.lighter if run.quick else {}) | changed
        files = sorted(f for pattern in source.header.get("files", []) for f in root.glob(pattern))
        stamp = key(
            source.run_key(run),
            [version(library) for library in store.OPEN_LIBRARIES if source.open_data],
            [sha256(file) for file in [root / f"{source.path}.py", *files]],
            [parameters, changed],
            [tasks[other].key for other in reads[name]],
        )
        tasks[name] = Task(source, parameters, changed, reads[name], stamp)
    return tasks


def assignments(cell: str) -> dict[str, ast.Assign]:
    lines = (line for line in ast.parse(cell).body if isinstance(line, ast.Assign))
    return {ast.unparse(line.targets[0]): line for line in lines}


def _pages(entry: Any) -> Iterator[str]:
    if isinstance(entry, dict):
        yield from (entry[kind] for kind in ("root", "file") if kind in entry)
        entry = list(entry.values())
    if isinstance(entry, list):
        for child in entry:
            yield from _pages(child)


def _source(root: Path, path: str) -> Source:
    file = root / f"{path}.py"
    if not file.exists():
        raise InputError(f"_toc.yml lists {path}, but there is no {file.name} there.")
    notebook = jupytext.read(file)
    header = dict(notebook.metadata.get("replication", {}))
    if not isinstance(header.get("open_data", ""), str):
        raise InputError(f"In the header of {path}, `open_data` must name its records in words.")
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    if not cells:
        cells = [new_code_cell(metadata={"tags": ["parameters"]})]
        notebook.cells.insert(1, cells[0])
    try:
        (cell,) = cells
        written = {name: ast.unparse(line.value) for name, line in assignments(cell.source).items()}
        own = {name: _value(text) for name, text in written.items() if name not in defaults.RUN}
    except (ValueError, SyntaxError, AttributeError):
        raise InputError(f"{path} needs one `parameters` cell, of plain values.") from None
    lines = [f"{name} = {usual!r}" for name, usual in defaults.RUN.items() if name not in written]
    cell.source = "\n".join([*lines, cell.source]).strip()
    quick, lean = (
        {k: v for k, v in shared.items() if written.get(k) == f"defaults.{k}"}
        for shared in (defaults.QUICK, defaults.OWN)
    )
    return Source(path, notebook, own, quick | header.get("quick", {}), lean, header)


def _value(text: str) -> Any:
    module, _, name = text.partition(".")
    return getattr(defaults, name) if module == "defaults" else ast.literal_eval(text)


def _named(name: str, notebooks: Mapping[str, Source], usable: Mapping[str, Source]) -> str:
    stem = Path(name).stem
    if stem not in notebooks:
        raise InputError(f"There is no chapter {name!r}. {suggestion(stem, notebooks)}")
    if stem not in usable:
        raise InputError(f"The chapter {stem} needs {needs(notebooks[stem])}.")
    return stem


def needs(source: Source) -> str:
    """What a chapter needs, in words."""
    words = {
        "outside": "releases given with `--synthetic`",
        "own": "a study file of your own",
        "judged": "releases given with `--synthetic`, or a study file of your own",
        "analyses": "a study with tables or models",
        "risk": "a study with keys and targets",
    }
    if source.open_data:
        return f"the default study, {DEFAULT_STUDY}"
    wanted = source.header.get("needs", [])
    return " and ".join(words.get(need, f"data in the {need} layout") for need in wanted)


def _checked(settings: Mapping[str, Any], notebooks: Sequence[Source]) -> dict[str, Any]:
    """papermill only warns of a misspelt parameter, and accepts a value of any type."""
    known = {name: value for source in notebooks for name, value in source.parameters.items()}
    checked = {}
    for name, value in settings.items():
        if name in defaults.RUN:
            raise InputError(f"Give {name!r} as an option of the build, not with --set.")
        if name not in known:
            raise InputError(f"No chapter has a parameter {name!r}. {suggestion(name, known)}")
        default = known[name]
        if isinstance(default, list):
            value = list(value) if isinstance(value, list | tuple) else [value]
        if not _alike(value, default):
            raise InputError(f"The parameter {name} takes a value like {default!r}, not {value!r}.")
        checked[name] = value
    return checked


def _alike(value: Any, default: Any) -> bool:
    if isinstance(default, list):
        return not default or all(any(_alike(item, like) for like in default) for item in value)
    widened = isinstance(default, float) and type(value) is int
    return default is None or value is None or widened or type(value) is type(default)


def _reads(source: Source, usable: Mapping[str, Source]) -> tuple[str, ...]:
    patterns = [f"notebooks/{pattern}" for pattern in source.header.get("reads", [])]
    return tuple(
        name
        for name, other in usable.items()
        if other is not source and any(fnmatch(other.path, pattern) for pattern in patterns)
    )


def _depth(name: str, reads: Mapping[str, Sequence[str]]) -> int:
    return max((1 + _depth(other, reads) for other in reads[name]), default=0)
