"""The output folder: one build at a time, whole books only, and never a file that is not ours."""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from replication.chapters.store import work_folder
from replication.errors import InputError

PUBLISHED = ("results", "notebooks", "html")
MARKER = "made-by-replication"


@contextmanager
def claim(out: Path) -> Iterator[Path]:
    """Lock the folder, finish whatever a killed build left half done, and yield scratch space."""
    work = work_folder(out)
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, and {out} is a file.")
    if not (work / MARKER).exists():
        for path in (out / name for name in (*PUBLISHED, "cache", work.name)):
            if path.exists() and (not path.is_dir() or any(path.iterdir())):
                raise InputError(f"{path} was not made by a build. Choose another --out.")
        work.mkdir(parents=True, exist_ok=True)
        (work / MARKER).touch()
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another build is writing to {out}. Wait, or choose another --out."
        ) from None
    with lock:
        _swap(out)
        scratch = work / "unfinished"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        (work / "chapters").mkdir(exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def is_current(out: Path, stamp: str) -> bool:
    """Whether the book in place has this key, and none of its files is gone."""
    inventory = _inventory(out)
    return inventory["key"] == stamp and all((out / file).exists() for file in inventory["files"])


def publish(book: Path, out: Path, stamp: str) -> None:
    """Replace the book in `out` with the one in `book`, keeping any files the user put there."""
    files = _files(book)
    for theirs in sorted(set(_files(out)) - set(_inventory(out)["files"])):
        if theirs in files:
            raise InputError(f"The build would overwrite your file {out / theirs}. Move it first.")
        (book / theirs).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(out / theirs, book / theirs, follow_symlinks=False)
    inventory = json.dumps({"key": stamp, "files": files})
    (book / "inventory.json").write_text(inventory, encoding="utf-8")
    book.replace(work_folder(out) / "ready")
    _swap(out)


def forget_other_runs(cache: Path, inputs: Collection[Path | None]) -> None:
    """Releases are large and hold records, so only the present run's are kept."""
    for other in cache.parent.iterdir():
        if other != cache and any(other.glob("original-*")):
            shutil.rmtree(other)
        elif other.match("frame-*.csv") and other not in inputs:
            other.unlink()


def _swap(out: Path) -> None:
    """Move a complete book into place. Only renames, and safe to repeat after a kill."""
    ready = work_folder(out) / "ready"
    if not ready.exists():
        return
    for name in PUBLISHED:
        if (ready / name).exists():
            if (out / name).exists():
                (out / name).replace(ready / f"old-{name}")
            (ready / name).replace(out / name)
    if (ready / "inventory.json").exists():
        (ready / "inventory.json").replace(work_folder(out) / "inventory.json")
    shutil.rmtree(ready)


def _inventory(out: Path) -> dict:
    path = work_folder(out) / "inventory.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else {"key": "", "files": []}


def _files(folder: Path) -> list[str]:
    paths = (path for name in PUBLISHED for path in (folder / name).rglob("*"))
    kept = (path for path in paths if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in kept)
