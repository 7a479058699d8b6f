"""Releases by another synthesiser. `rival_runs.py` runs this in the rival's own environment.

    python rival_peer.py RIVAL SEED DRAWS NUMERIC_VARIABLE...

It fits once to `original.csv`, and writes `RIVAL.csv`, `RIVAL-2.csv`, ... and then `RIVAL.json`,
which has the CPU seconds spent on fitting and drawing. A rival is told which variables are numbers,
and nothing else. A blank is a category like any other, or else a missing number.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

Releases = Iterator[pd.DataFrame]
Make = Callable[[pd.DataFrame], Releases]

rival, seed, draws, numeric = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:]
seeds = range(seed, seed + draws)


def original() -> pd.DataFrame:
    people = pd.read_csv("original.csv", dtype=str, na_filter=False)
    for name in numeric:
        numbers = people[name].replace("", np.nan).astype(float)
        people[name] = numbers.astype(int) if (numbers % 1 == 0).all() else numbers
    return people


def categorical(people: pd.DataFrame) -> pd.DataFrame:
    return people.astype({name: "category" for name in people if name not in numeric})


def without_blanks(make: Make) -> Make:
    """For a rival that takes no missing number: the median, and a variable that marks it."""

    def wrapped(people: pd.DataFrame) -> Releases:
        gappy = {name: f"{name} is blank" for name in numeric if people[name].hasnans}
        marks = {mark: people[name].isna().astype(str) for name, mark in gappy.items()}
        for release in make(people.fillna(people[list(gappy)].median()).assign(**marks)):
            for name, mark in gappy.items():
                release[name] = release[name].mask(release.pop(mark) == "True")
            yield release

    return wrapped


def arf() -> Make:
    np.in1d = np.isin  # NumPy has dropped the name that arfpy calls.
    from arfpy.arf import arf

    def make(people: pd.DataFrame) -> Releases:
        model = arf(categorical(people))
        model.forde()
        return (model.forge(len(people)) for _ in seeds)

    return without_blanks(make)


def synthpop() -> Make:
    from synthpop import Synthesiser

    def make(people: pd.DataFrame) -> Releases:
        model = Synthesiser(random_seed=seed).fit(categorical(people))
        yield model.generate()
        yield from (model.generate(random_seed=later) for later in seeds[1:])

    return make


def mst() -> Make:
    from dpmm.pipelines import MSTPipeline

    def make(people: pd.DataFrame) -> Releases:
        # Ranges and categories are public, as in a codebook, so no privacy is spent on them.
        domain = {
            name: {"lower": column.min().item(), "upper": column.max().item()}
            if name in numeric
            else {"categories": sorted(column.unique())}
            for name, column in people.items()
        }
        model = MSTPipeline(n_jobs=1)
        model.fit(categorical(people), domain, random_state=seed)
        return (model.generate(len(people), random_state=each) for each in seeds)

    return without_blanks(make)


def argn() -> Make:
    from mostlyai.engine import TabularARGN

    def make(people: pd.DataFrame) -> Releases:
        types = dict.fromkeys(people, "TABULAR_CATEGORICAL")
        types |= dict.fromkeys(numeric, "TABULAR_NUMERIC_AUTO")
        model = TabularARGN(tgt_encoding_types=types, random_state=seed)
        model.fit(people)
        return (model.sample(n_samples=len(people)) for _ in seeds)

    return make


def ctgan() -> Make:
    import torch
    from sdv.metadata import Metadata
    from sdv.single_table import CTGANSynthesizer

    def make(people: pd.DataFrame) -> Releases:
        torch.manual_seed(seed)
        types = {n: {"sdtype": "numerical" if n in numeric else "categorical"} for n in people}
        model = CTGANSynthesizer(Metadata.load_from_dict({"tables": {"table": {"columns": types}}}))
        model.fit({"table": people})
        return (model.sample(len(people))["table"] for _ in seeds)

    return make


def cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


makers = {"ARF": arf, "synthpop-py": synthpop, "MST": mst, "TabularARGN": argn, "CTGAN": ctgan}
make, people = makers[rival](), original()
np.random.seed(seed)
start = cpu_seconds()
releases = list(make(people))
seconds = cpu_seconds() - start
for number, release in enumerate(releases, start=1):
    release.to_csv(f"{rival}.csv" if number == 1 else f"{rival}-{number}.csv", index=False)
Path(f"{rival}.json").write_text(json.dumps({"cpu_seconds": round(seconds, 1)}))
