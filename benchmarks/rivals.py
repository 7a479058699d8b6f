"""Score the rivals' releases, and NIST's, beside those of the built-in methods.

    python benchmarks/rivals.py --nist FOLDER_OF_NIST_RELEASES

`rivals.csv` has every release that `rival_runs.py` has finished, scored as it came, and ours on the
same splits. Our synthesisers' releases are those that `synthesise` gives a user. Times are CPU
seconds, imports and compilation left out. `--keep-ours` scores only the rivals' releases, and keeps
our recorded rows.

`nist.csv` has releases from NIST's Collaborative Research Cycle, as gathered at
github.com/yoid2000/sdnist-summary. Their folder holds each as RELEASE.csv.gz, and an `index.csv`
with the columns release, library, algorithm and epsilon. They model 21 to 24 columns, so ours model
all 24, in the file's order, and every release is scored on the 20 that all of them have.
It has no measure that needs a holdout: the other records of those areas come from another year's
survey, and a test of membership would tell the years apart.
"""

import argparse
import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from time import process_time
from typing import Any

import pandas as pd
from measure import RESULTS
from rival_runs import CENSUSES, RIVALS, home_of
from threadpoolctl import threadpool_limits

import replication
from replication.reading.releases import read_releases
from replication.scoring.splits import score_row, split
from replication.study import Study
from replication.synthesis.methods import METHODS, releases
from replication.workers import use_workers

SEEDS = range(10)
SYNTHESISERS = {
    "cart": ("cart", {}),
    "cart, unpruned": ("cart", {"prune": False}),
    **{name: (name, {}) for name in ("cart-2020", "cart-rates", "forest")},
}
CONTROLS = {name: (name, {}) for name in ("bootstrap", "independent")}
OURS = SYNTHESISERS | CONTROLS | {name: (name, {}) for name in ("pram", "suppression")}

NIST_SEEDS = range(5)
NIST_ROWS = slice(41_989, 69_242)
NIST_NUMERIC = ("AGEP", "DENSITY", "PINCP", "POVPIP", "PWGTP", "WGTP")
NOT_IN_EVERY_RELEASE = ("DENSITY", "INDP", "PWGTP", "WGTP")
NIST_CREDIT = "Release from NIST's Collaborative Research Cycle."

Row = dict[str, Any]


def census_rows(keep_ours: bool) -> Iterator[Row]:
    methods = {} if keep_ours else OURS
    if keep_ours:
        yield from pd.read_csv(RESULTS / "rivals.csv").query("kind != 'rival'").to_dict("records")
    for census in CENSUSES:
        study = replication.load_study(census)
        people = replication.read(replication.census(census), study)
        for name in methods:
            ours(name, people[:2_000], study, 0)
        for seed in SEEDS:
            original, holdout, reference = split(people, seed)
            made = [ours(name, original, study, seed) for name in methods]
            for about, source in [*made, *theirs(home_of(census, seed, original))]:
                (release,) = read_releases(source, original, study)
                scores = score_row(original, holdout, release, study, reference)
                yield {"data": census, "seed": seed} | about | scores
            print(f"Scored {census}, seed {seed}", flush=True)


def nist_rows(nist: Path) -> Iterator[Row]:
    records = pd.read_csv(replication.census("acs"), dtype=str, na_filter=False)[NIST_ROWS]
    modelled = with_columns([*records])
    scored = with_columns([name for name in records if name not in NOT_IN_EVERY_RELEASE])
    people, original = replication.read(records, modelled), replication.read(records, scored)

    def row(about: Row, frame: pd.DataFrame) -> Row:
        (release,) = read_releases(frame, original, scored)
        size = {"records": len(frame), "columns": len(frame.columns.intersection(records.columns))}
        return {"data": "acs, 2019"} | about | size | score_row(original, None, release, scored)

    for name, seed in product(SYNTHESISERS | CONTROLS, NIST_SEEDS):
        about, frame = ours(name, people, modelled, seed)
        yield row({"seed": seed} | about | dict.fromkeys(("algorithm", "epsilon", "credit")), frame)
    for entry in pd.read_csv(nist / "index.csv").itertuples():
        frame = pd.read_csv(nist / f"{entry.release}.csv.gz", dtype=str, na_filter=False)
        about = {"method": entry.release, "kind": "rival", "maker": entry.library}
        about |= {"algorithm": entry.algorithm, "epsilon": entry.epsilon, "credit": NIST_CREDIT}
        yield row(about, frame)


def with_columns(columns: list[str]) -> Study:
    """The `acs` study, with its keys, targets and models, on these columns."""
    numeric = tuple(name for name in NIST_NUMERIC if name in columns)
    study = replication.load_study("acs")
    missing = {**study.missing, **dict.fromkeys(numeric, ("N",))}
    return replace(study, variables=tuple(columns), numeric=numeric, missing=missing)


def ours(name: str, original: pd.DataFrame, study: Study, seed: int) -> tuple[Row, pd.DataFrame]:
    method, settings = OURS[name]
    make = replication.synthesise if name in SYNTHESISERS else releases
    start = process_time()
    (release,) = make(original, study, method, seed=seed, **settings)
    about = {"method": name, "kind": METHODS[method].kind, "maker": "replication"}
    return about | {"cpu_seconds": process_time() - start}, release


def theirs(home: Path) -> Iterator[tuple[Row, Path]]:
    for name, packages in RIVALS.items():
        if (finished := home / f"{name}.json").exists():
            about = {"method": name, "kind": "rival", "maker": packages[0].replace("==", " ")}
            yield about | json.loads(finished.read_text()), finished.with_suffix(".csv")


def save(name: str, rows: Iterator[Row]) -> None:
    table = pd.DataFrame(rows).astype({"seed": "Int64"}).sort_values(["data", "method", "seed"])
    table.round(4).to_csv(RESULTS / f"{name}.csv", index=False, lineterminator="\n")
    methods = table.drop(columns="seed").groupby(["data", "method"])
    print(methods.mean(numeric_only=True).assign(releases=methods.size()).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nist", type=Path, help="holds NIST's releases and index.csv")
    parser.add_argument("--keep-ours", action="store_true", help="rescore only the rivals")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with use_workers(1), threadpool_limits(1):
        save("rivals", census_rows(arguments.keep_ours))
        if arguments.nist:
            save("nist", nist_rows(arguments.nist))
