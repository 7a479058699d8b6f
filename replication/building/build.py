"""From a data file to a book."""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from replication.building import output
from replication.building.execute import execute
from replication.building.plan import Task, plan, sources
from replication.building.stage import render
from replication.cache import key, sha256
from replication.chapters import store
from replication.chapters.results import Recording
from replication.chapters.run import OUTSIDE, Run, Synthetic, by_method
from replication.errors import InputError
from replication.reading.writing import write


def build(
    data: str | Path | pd.DataFrame | None = None,
    study: str | Path | None = None,
    synthetic: Synthetic[str | Path | pd.DataFrame] = (),
    *,
    quick: bool = False,
    only: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    seed: int = 1991,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path = "_build",
    root: Path = store.SOURCES,
) -> Path:
    """Run the chapters that are not up to date, render the book, and return its front page.

    With no `data`, the book is built on the census that comes with a built-in `study`, or else on
    the simulated stand-in. `synthetic` is one method's releases, or a dict of several methods'.
    `root` holds the book's sources.
    """
    out = Path(out).resolve()
    notebooks = sources(root)
    with output.claim(out) as scratch:
        given = {name: [_file(f, out) for f in fs] for name, fs in by_method(synthetic).items()}
        common: dict[str, Any] = {
            "data": None if data is None else _file(data, out),
            "study": str(Path(study).resolve()) if study and Path(study).is_file() else study,
            "synthetic": given if given.keys() - {OUTSIDE} else given.get(OUTSIDE, []),
            "seed": seed,
            "quick": quick,
        }
        run = Run(**common, build=out, home=out)
        tasks = plan(root, notebooks, run, only, settings or {})
        if only:
            _check_same_book(run, tasks)
        # Read everything now, so that a bad file stops the build before any chapter runs.
        print(f"Data: {run.original.source.name}", file=sys.stderr)
        for name, files in given.items():
            run.releases(name, len(files))

        reads = json.dumps({name: task.reads for name, task in tasks.items()})
        (store.work_folder(out) / "reads.json").write_text(reads, encoding="utf-8")
        workers = {"jobs": jobs, "scheduler": scheduler}
        execute(tasks, run, common | {"build": str(out)}, workers, scratch)

        prose = [root / "_config.yml", root / "_toc.yml", *sorted((root / "book").rglob("*.*"))]
        commands = [store.command(run, task.settings, name) for name, task in tasks.items()]
        stamp = key([task.key for task in tasks.values()], commands, [*map(sha256, prose)])
        if not output.is_current(out, stamp):
            print("Rendering the book", file=sys.stderr)
            book = scratch / "book"
            _gather(tasks, run, book)
            render(root, notebooks, tasks, run, scratch / "stage").replace(book / "html")
            output.publish(book, out, stamp)
        output.forget_other_runs(run.cache, [run.data, *run.synthetic])
    return out / "html" / "index.html"


def _check_same_book(run: Run, tasks: Mapping[str, Task]) -> None:
    """`only` changes part of a book. With other inputs it would replace the whole."""
    if not (run.build / "results" / "manifest.json").exists():
        return
    made = Recording(run.build / "results").manifest
    ours: dict[str, Any] = {"synthetic": run.synthetic_hashes, "seed": run.seed, "quick": run.quick}
    made = {"synthetic_names": None} | made
    ours |= {"synthetic_names": run.synthetic_names}
    others = made["parameters"].keys() - tasks.keys()
    if made["data"]["sha256"] != run.data_hash or (
        others and made | ours | {"study": run.original.study.title} != made
    ):
        raise InputError(
            f"The book in {run.build} was built on other data or options, and --only would "
            f"replace it. Choose another --out, or give the same ones: {made['command']}"
        )


def _file(records: str | Path | pd.DataFrame, out: Path) -> str:
    """Notebooks take paths, so a frame is saved in the cache first."""
    if not isinstance(records, pd.DataFrame):
        if not str(records):
            raise InputError("The path of a data file is empty.")
        return str(Path(records).resolve())
    (out / "cache").mkdir(mode=0o700, exist_ok=True)
    path = out / "cache" / f"frame-{key(records)}.csv"
    write(records, path)
    return str(path)


def _gather(tasks: Mapping[str, Task], run: Run, book: Path) -> None:
    """Collect the chapters' own results and notebooks into the build's files."""
    results = book / "results"
    for name, task in tasks.items():
        folder = store.chapter_folder(run.build, name)
        notebook = book / f"{task.source.path}.ipynb"
        notebook.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "notebook.ipynb", notebook)
        for kind in ("figures", "tables"):
            shutil.copytree(folder / kind, results / kind, dirs_exist_ok=True)
    records = {name: record for name in tasks if (record := store.finished(run.build, name))}
    manifest = store.manifest(run, records)
    for table, writers in manifest["tables"].items():
        paths = [store.chapter_folder(run.build, name) / "results" / table for name in writers]
        parts = [pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths]
        pd.concat(parts).to_csv(results / table, index=False, lineterminator="\n")
    content = json.dumps(manifest, indent=1, ensure_ascii=False)
    (results / "manifest.json").write_text(content + "\n", encoding="utf-8")
