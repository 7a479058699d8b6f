"""Turn an original into releases.

`synthesise` is the public call, and makes data to give to others. `methods.releases` makes the raw
releases that the book judges.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from replication.errors import InputError
from replication.reading.people import read_labelled
from replication.reading.study import SMALLEST_SHOWN, Study
from replication.synthesis.draws import stream
from replication.synthesis.methods import METHODS, Custom, named, releases
from replication.synthesis.protection import follow, protect, smooth


def synthesise(
    data: str | Path | pd.DataFrame,
    study: str | Path | Study,
    method: str | Custom = "cart-rates",
    m: int = 1,
    rows: int | None = None,
    seed: int = 1991,
    **settings: Any,
) -> list[pd.DataFrame]:
    """m synthetic releases of a file or a frame, each of `rows` records (by default, as many).

    No release holds a number or a category that between one and nine original records hold: the
    one is smoothed and the other pooled, and the `replication` logger says where. `method` is a
    synthesiser's name, with any of its settings, or a function `(original, seed) -> frame`.
    """
    if not callable(method) and named(method).kind != "synthesiser":
        safe = ", ".join(name for name, each in METHODS.items() if each.kind == "synthesiser")
        raise InputError(
            f"{method} is a {named(method).kind} for the book's comparisons, and keeps real "
            f"records or values in place. Choose a synthesiser: {safe}."
        )
    original, study = read_labelled(data, study)
    if len(original) < SMALLEST_SHOWN:
        raise InputError(f"Synthesis needs at least {SMALLEST_SHOWN} records, or all are rare.")
    people = protect(original, study)
    made = releases(
        people, replace(study, derived={}), method, m=m, rows=rows, seed=seed, **settings
    )
    if callable(method):
        # Our own methods draw only the values that they are given. Another may hit on a rare one.
        numeric = [name for name in study.variables if name in study.numeric]
        made = (r.assign(**{n: smooth(r[n], original[n], study) for n in numeric}) for r in made)
    rng = stream(seed, "derived")
    return [follow(release, people, study, rng) for release in made]
