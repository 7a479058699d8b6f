"""One release by another synthesiser. `rival_runs.py` runs this in the rival's own environment.

    python rival_peer.py RIVAL SEED NUMERIC_VARIABLE...

It reads `original.csv`, and writes `RIVAL.csv` and then `RIVAL.json`, which has the CPU seconds
spent on fitting and drawing. A rival is told which variables are numbers, and nothing else.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

Make = Callable[[], pd.DataFrame]

rival, seed, numeric = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
people = pd.read_csv("original.csv", dtype=str, na_filter=False)
people[numeric] = people[numeric].astype(float).astype(int)  # Both censuses give whole ages.
categorical = people.astype({name: "category" for name in people if name not in numeric})


def arf() -> Make:
    np.in1d = np.isin  # NumPy has dropped the name that arfpy calls.
    from arfpy.arf import arf

    def make() -> pd.DataFrame:
        model = arf(categorical)
        model.forde()
        return model.forge(len(people))

    return make


def synthpop() -> Make:
    from synthpop import Synthesiser

    return lambda: Synthesiser(random_seed=seed).fit(categorical).generate()


def mst() -> Make:
    from dpmm.pipelines import MSTPipeline

    def make() -> pd.DataFrame:
        # Ranges and categories are public, as in a codebook, so no privacy is spent on them.
        domain = {
            name: {"lower": int(column.min()), "upper": int(column.max())}
            if name in numeric
            else {"categories": sorted(column.unique())}
            for name, column in people.items()
        }
        model = MSTPipeline(n_jobs=1)
        model.fit(categorical, domain, random_state=seed)
        return model.generate(len(people), random_state=seed)

    return make


def argn() -> Make:
    from mostlyai.engine import TabularARGN

    def make() -> pd.DataFrame:
        types = dict.fromkeys(people, "TABULAR_CATEGORICAL")
        types |= dict.fromkeys(numeric, "TABULAR_NUMERIC_AUTO")
        model = TabularARGN(tgt_encoding_types=types, random_state=seed)
        model.fit(people)
        return model.sample(n_samples=len(people))

    return make


def ctgan() -> Make:
    import torch
    from sdv.metadata import Metadata
    from sdv.single_table import CTGANSynthesizer

    def make() -> pd.DataFrame:
        torch.manual_seed(seed)
        types = {n: {"sdtype": "numerical" if n in numeric else "categorical"} for n in people}
        model = CTGANSynthesizer(Metadata.load_from_dict({"tables": {"table": {"columns": types}}}))
        model.fit({"table": people})
        return model.sample(len(people))["table"]

    return make


def cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


makers = {"ARF": arf, "synthpop-py": synthpop, "MST": mst, "TabularARGN": argn, "CTGAN": ctgan}
make = makers[rival]()
np.random.seed(seed)
start = cpu_seconds()
release = make()
seconds = cpu_seconds() - start
release.to_csv(f"{rival}.csv", index=False)
Path(f"{rival}.json").write_text(json.dumps({"cpu_seconds": round(seconds, 1)}))
