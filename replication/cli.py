"""The `replication` command. Each step is imported only when used, so that `--help` is instant."""

import argparse
import io
import json
import logging
import re
import sys
import tomllib
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import replication
from replication.errors import BuildError, InputError

ITEM = re.compile(r""""[^"]*"|'[^']*'|\{[^}]*\}|[^\[\],\s][^\[\],]*""")
"""One value in a setting: quoted text, a table, or whatever lies between brackets and commas."""


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command = options.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows gives a pipe its local code page
    logging.basicConfig(format="%(message)s")
    logging.getLogger("replication").setLevel(logging.INFO)
    try:
        return command(**options) or 0
    except (InputError, BuildError, OSError) as error:
        print(f"replication: {error}", file=sys.stderr)
    except MemoryError:
        advice = "Ask for fewer --rows, -m or --jobs, or list fewer variables in the study."
        print(f"replication: Not enough memory. {advice}", file=sys.stderr)
    except KeyboardInterrupt:
        print("replication: interrupted. Run it again to resume.", file=sys.stderr)
        return 130
    except Exception as error:
        traceback.print_tb(error.__traceback__)
        withheld = "Its message is withheld, as it may quote a record: the Python call shows it."
        print(f"replication: unexpected {type(error).__name__}. {withheld}", file=sys.stderr)
    return 1


def _build(settings: list[tuple[str, Any]], synthetic: list[list[str]], **options: Any) -> None:
    methods: dict[str, list[Any]] = {}
    for words in synthetic:
        name = "outside"
        for word in words:
            if "=" in word and not Path(_expanded([word])[0]).exists():
                name, _, word = word.partition("=")
                word = str(Path(word).expanduser()) if word.startswith("~/") else word
            methods.setdefault(name, []).extend(_expanded([word]))
    book = replication.build(synthetic=methods, settings=dict(settings), **options)
    print(f"The book is at {book}")


def _synthesise(
    out: Path,
    suffix: str,
    settings: list[tuple[str, Any]],
    jobs: int,
    scheduler: str,
    **options: Any,
) -> None:
    from replication.reading.people import read_in_order
    from replication.reading.writing import write
    from replication.synthesis.protection import without_rare_labels
    from replication.workers import use_workers

    if clash := options.keys() & dict(settings).keys():
        raise InputError(f"Give {clash.pop()!r} as an option, not with --set.")
    if any(out.glob(f"synthetic-*.{suffix}")):
        raise InputError(f"{out} already holds releases. Move them, or choose another --out.")
    people, study, order = read_in_order(options.pop("data"), options.pop("study"))
    with use_workers(jobs, scheduler):
        releases = replication.synthesise(data=people, study=study, **options, **dict(settings))
    for number, release in enumerate(releases, start=1):
        path = out / f"synthetic-{number:02}.{suffix}"
        write(release[order], path, without_rare_labels(people, study))
        print(path)


def _score(releases: list[Path], as_json: bool, **options: Any) -> None:
    from replication.scoring.report import score_report

    releases = _expanded(releases)
    scores = replication.score(releases=releases, **options)
    if as_json:
        print(json.dumps(scores, indent=1, allow_nan=False))
    else:
        print(score_report(scores, [path.name for path in releases]))


def _init(data: Path, out: Path | None) -> None:
    _check_free(out)
    study = replication.starter(data).rstrip()
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(f"{study}\n", encoding="utf-8")
    print(f"Wrote {out}" if out else study)


def _standin(out: Path, rows: int | None, seed: int) -> None:
    from replication.reading.writing import write

    _check_free(out)
    people = replication.standin(rows=rows, seed=seed)
    write(people, out)
    print(f"Wrote {len(people):,} simulated records to {out}")


def _verify(out: Path, record: str | None) -> int:
    from replication.building import verify

    if record:
        print(f"Recorded in {verify.record(out, record)}")
        return 0
    comparison = verify.verify(out)
    print(comparison)
    return int(bool(comparison.moved))


def _check_free(out: Path | None) -> None:
    if out and out.exists():
        raise InputError(f"{out} already exists. Move it, or choose another --out.")


def _expanded(paths: Sequence[Any]) -> list[Any]:
    """Windows shells leave a `*` in a file's name for the program to expand."""
    files = []
    for path in paths:
        folder, name = Path(path).parent, Path(path).name
        matches = sorted(folder.glob(name)) if "*" in name else []
        files += matches or [path]
    return files


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="replication",
        description="Replicate two studies of synthetic census data, or judge your own releases.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, function: Callable[..., Any], words: str) -> Callable[..., Any]:
        child = commands.add_parser(name, help=words, description=f"{words.capitalize()}.")
        child.set_defaults(command=function)
        return child.add_argument

    study = "a study file, or sar1991, ons2011 or acs"
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}

    build = add = command("build", _build, "run the notebooks and build the book")
    add("--data", metavar="FILE", help="the original records (default: a built-in study's own)")
    add("--study", metavar="NAME_OR_FILE", help=f"{study} (default: sar1991)")
    draws = "judge these draws of one method; repeat it, with names, to compare several"
    add("--synthetic", metavar="[NAME=]FILE", help=draws, **many | {"action": "append"})
    add("--quick", action="store_true", help="the same path, with fewer draws and samples")
    add("--only", metavar="CHAPTER", help="run these chapters, such as champion_1996 or a", **many)
    add("--out", metavar="DIR", default="_build", help="where to build (default: _build)")

    synthesise = add = command("synthesise", _synthesise, "write synthetic copies of a file")
    add("data", metavar="DATA", type=Path, help="the original records")
    add("--study", required=True, metavar="S", help=study)
    add("--method", default="cart-rates", help="cart-rates (default), cart, cart-2020 or forest")
    add("-m", type=_at_least(1), default=1, metavar="N", help="how many releases (default: 1)")
    add("--rows", type=_at_least(1), metavar="N", help="records in each (default: as the original)")
    add("--out", required=True, type=Path, metavar="DIR", help="gets synthetic-01.csv, ...")
    formats = ("csv", "sav", "dta", "parquet")
    add("--format", dest="suffix", choices=formats, default="csv", help="all but csv keep labels")

    add = command("score", _score, "measure the risk and utility of releases")
    add("original", metavar="ORIGINAL", type=Path, help="the original records")
    add("releases", metavar="RELEASE", type=Path, nargs="+", help="synthetic or sampled copies")
    add("--study", required=True, metavar="S", help=study)
    add("--holdout", type=Path, metavar="FILE", help="real people who are not in the original")
    add("--json", dest="as_json", action="store_true", help="print every measure, as JSON")

    add = command("init", _init, "draft a study file for your data")
    add("data", metavar="DATA", type=Path, help="the original records")
    add("--out", type=Path, metavar="FILE", help="where to write it (default: print it)")

    standin = add = command("standin", _standin, "write the simulated stand-in for the 1991 census")
    add("--out", required=True, type=Path, metavar="FILE", help="its suffix sets the format")
    add("--rows", type=_at_least(1), metavar="N", help="records (default: as many as the SAR)")

    add = command("verify", _verify, "compare a build's results with the recorded ones")
    add("out", metavar="DIR", type=Path, nargs="?", default="_build", help="default: _build")
    add("--record", metavar="NAME", help="instead, record them under book/recorded/NAME")

    for add in (build, synthesise):
        add(
            "--set",
            dest="settings",
            type=_setting,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="change a parameter; repeat it for more",
        )
        add("--jobs", type=_at_least(1), metavar="N", help="workers (default: every core)")
        add("--scheduler", metavar="ADDRESS", help="send the work, and records, to a Dask cluster")
    for add in (build, synthesise, standin):
        add("--seed", type=_at_least(0), default=1991, metavar="N", help="default: 1991")
    return parser


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"expected a whole number of at least {least}")
        return int(text)

    return whole_number


def _setting(text: str) -> tuple[str, Any]:
    """Values are written as in TOML; a bare word is text, and bare commas make a list."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("expected NAME=VALUE")
    value = ITEM.sub(_as_toml, value) or '""'
    for spelling in (value, f"[{value}]"):
        with suppress(tomllib.TOMLDecodeError):
            return name, tomllib.loads(f"value = {spelling}")["value"]
    raise argparse.ArgumentTypeError(f"the brackets or commas of {name} are out of place")


def _as_toml(item: re.Match[str]) -> str:
    word = item[0].strip()
    word = word.lower() if word in {"True", "False"} else word
    try:
        tomllib.loads(f"value = {word}")
    except tomllib.TOMLDecodeError:
        return json.dumps(word, ensure_ascii=False)
    return word
