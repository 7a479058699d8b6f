"""Turn an original into releases.

`synthesise` is the public call, and makes data to give to others. `methods.releases` makes the raw
releases that the book judges.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from replication.errors import InputError
from replication.reading.dates import moments
from replication.reading.people import read_in_order
from replication.reading.relations import Relations
from replication.study import SMALLEST_SHOWN, Study
from replication.synthesis.draws import stream
from replication.synthesis.methods import METHODS, Custom, named, releases
from replication.synthesis.obeying import obey, without_clashes
from replication.synthesis.protection import confine, follow, protect
from replication.synthesis.restoring import in_types_of

SMALLEST_LEAF = 5
MOST_EXCESS = 0.1
"""Of the unique records that `cart` leaves out, the share that other settings may add."""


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

    Numbers that under ten records hold are first smoothed, and such categories pooled; the
    `replication` logger says where. Columns keep their order, and a frame's their types.
    `method` is a synthesiser's name, with any of its settings, or a function
    `(original, seed) -> frame`. One that copies records is refused.
    """
    if not callable(method) and named(method).kind != "synthesiser":
        safe = ", ".join(name for name, each in METHODS.items() if each.kind == "synthesiser")
        raise InputError(
            f"{method} is a {named(method).kind} for the book's comparisons, and keeps real "
            f"records or values in place. Choose a synthesiser: {safe}."
        )
    if settings.get("min_leaf") in range(1, SMALLEST_LEAF):
        raise InputError(
            f"Leaves of under {SMALLEST_LEAF} records copy real people. "
            f"Set `min_leaf` to {SMALLEST_LEAF} or more."
        )
    original, study, order = read_in_order(data, study)
    if len(original) < SMALLEST_SHOWN:
        raise InputError(f"Synthesis needs at least {SMALLEST_SHOWN} records, or all are rare.")
    people, design = protect(original, study), replace(study, derived={})
    relations = Relations(people, design)
    parents = people.assign(**original[[n for n in study.numeric if n in study.derived.values()]])
    made: list[pd.DataFrame] = []
    for release in releases(people, design, method, m=m, rows=rows, seed=seed, **settings):
        rng = stream(seed, "derived", len(made))
        if callable(method):
            release = obey(confine(release, people, study), relations, rng)
        if callable(method) or (settings and not made):
            _refuse_copy(release, people, design)
        made.append(follow(without_clashes(release, relations, rng), parents, study, rng))
    if isinstance(data, pd.DataFrame):
        return in_types_of(data, made, original, people, study)
    return [each.assign(**{n: moments(each[n]) for n in study.dates})[order] for each in made]


def _refuse_copy(release: pd.DataFrame, people: pd.DataFrame, study: Study) -> None:
    """Chance repeats many records of a narrow file, so `cart` shows how many are too many."""

    def hashes(frame: pd.DataFrame) -> pd.Series:
        return pd.util.hash_pandas_object(frame[list(study.variables)], index=False)

    unique = hashes(people).drop_duplicates(keep=False)
    held = unique.isin(hashes(release)).sum()
    if held <= MOST_EXCESS * len(unique):
        return
    (usual,) = releases(people, study, "cart", rows=len(release))
    by_cart = unique.isin(hashes(usual)).sum()
    # The margin of chance is three standard errors of a difference, at their largest.
    if held - by_cart > max(MOST_EXCESS * (len(unique) - by_cart), 3 * (len(unique) / 2) ** 0.5):
        raise InputError(
            f"This would copy real people: the release holds {held / len(unique):.0%} of the "
            f"unique records, where `cart` holds {by_cart / len(unique):.0%}. "
            "Use a synthesiser with its own settings, or raise `min_leaf`."
        )
