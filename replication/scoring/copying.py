"""Near copies, and when a release holds so many real records that it must be called out.

A *view* compares records on all the variables, or on all but one, with numbers exact or in bands.
A disguised copy holds nearly all the unique records of the view that overlooks its disguise. If
that view has few unique records, the copy still has the original's count of every combination.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.scoring.counting import stack
from replication.scoring.rounding import between_steps, in_bands, roundings
from replication.scoring.utility import explained
from replication.study import Study
from replication.synthesis.methods import releases

BANDS = 20
FINE_BANDS = 100
TIMES_CART = 2
WIDE_GAP = 0.4
STANDARD_ERRORS = 4
SEED = 1991
SAME_TABLE = 0.9
FEWEST_WAYS = 3
"""A synthesiser may set out to match smaller tables, so matching one is no sign of a copy."""

NO_UNIQUES = "The original has no unique records."


View = tuple[int | None, str | None]
"""The number of bands, and the variable that is left out."""


class Held(NamedTuple):
    """How many of the original's unique records, or of its counts, a release holds."""

    held: int
    out_of: int

    @property
    def share(self) -> float:
        return self.held / self.out_of if self.out_of else np.nan


class Copies(NamedTuple):
    near: Held
    uniques: dict[View, Held]
    counts: dict[View, Held]


def score_copying(
    original: pd.DataFrame, release: pd.DataFrame, study: Study, by_cart: Copies
) -> dict[str, Any]:
    """`near_copies`, beside what `cart_copies` found, and `called_out`: the reason, or None."""
    found = copies(original, release, study)
    shares = {"near_copies": found.near.share, "near_copies_by_cart": by_cart.near.share}
    return explained(shares, NO_UNIQUES) | {"called_out": call_out(found, by_cart, study)}


def cart_copies(original: pd.DataFrame, study: Study, rows: int) -> Copies:
    """What a release of this size holds by chance: one draw of `cart`, always the same."""
    (release,) = releases(original, study, "cart", rows=rows, seed=SEED)
    return copies(original, release, study)


def call_out(found: Copies, by_cart: Copies, study: Study) -> str | None:
    """The comparison in which a release is furthest above `cart`, if it is far above in any."""
    compared = [
        (f"unique records{_in_words(*view, study)}", held, by_cart.uniques[view])
        for view, held in found.uniques.items()
    ]
    compared.append(("unique records as near copies", found.near, by_cart.near))
    tables = [
        (f"counts of each combination{_in_words(*view, study)}", held, by_cart.counts[view])
        for view, held in found.counts.items()
        if held.share >= SAME_TABLE
    ]
    for kind in (compared, tables):
        if far := [each for each in kind if _far_above(*each[1:])]:
            # Rounded, so that of views that are much alike the plainest is named.
            what, ours, chance = max(far, key=lambda each: round(each[1].share - each[2].share, 1))
            return (
                f"It holds {ours.share:.1%} of the original's {what}, "
                f"where CART holds {chance.share:.1%}."
            )
    return None


def copies(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> Copies:
    """What a release holds, each figure under the rounding that makes it highest."""
    between = between_steps(original, release, study)
    found = (_copies(original, one, study) for one in roundings(release, between, study.variables))
    near, uniques, counts = zip(*found, strict=True)

    def highest(each: tuple[dict[View, Held], ...]) -> dict[View, Held]:
        return {view: max(one[view] for one in each) for view in each[0]}

    return Copies(max(near), highest(uniques), highest(counts))


def _copies(original: pd.DataFrame, release: pd.DataFrame, study: Study) -> Copies:
    uniques, counts = {}, {}
    for bands, parts in _hashes(original, release, study):
        whole, near = sum(parts.values()), np.zeros(len(original), dtype=bool)
        for left_out in [None, *parts] if len(parts) > 1 else [None]:
            cells, _ = pd.factorize(whole - parts.get(left_out, np.uint64(0)))
            own = cells[: len(original)]  # these come first, so their cells are numbered from 0
            real = np.bincount(own)
            released = np.bincount(cells[len(original) :], minlength=len(real))[: len(real)]
            uniques[bands, left_out] = _held(released[real == 1] > 0)
            if len(parts) - (left_out is not None) >= FEWEST_WAYS:
                counts[bands, left_out] = _held(released == real)
            if bands is None and left_out is None:
                unique = real[own] == 1
            near |= (released > 0)[own]
    return Copies(_held(near[unique]), uniques, counts)


def _held(each: np.ndarray) -> Held:
    return Held(int(each.sum()), len(each))


def _hashes(
    original: pd.DataFrame, release: pd.DataFrame, study: Study
) -> Iterator[tuple[int | None, dict[Any, np.ndarray]]]:
    """A random number for each value, exact and then in ever wider bands. A record is their sum."""
    stacked = stack([original, release], study.variables)
    random = np.random.default_rng(SEED)

    def hashed(codes: np.ndarray) -> np.ndarray:
        return random.integers(2**64, size=int(codes.max()) + 1, dtype=np.uint64)[codes]

    parts = {name: hashed(column.codes) for name, column in stacked.columns.items()}
    yield None, parts
    values = {name: original[name].nunique() for name in parts if name in study.numeric}
    for bands in (FINE_BANDS, BANDS):
        if cut := [name for name in values if values[name] > bands]:
            for name in cut:
                banded = in_bands(stacked.people[name], original[name], study, bands)
                parts[name] = hashed(pd.factorize(banded, use_na_sentinel=False)[0])
            yield bands, parts


def _far_above(found: Held, by_cart: Held) -> bool:
    """Over twice `cart`'s share, or a wide gap above it, and by more than chance."""
    if found.held <= by_cart.held:
        return False
    share, chance = found.share, by_cart.share
    mean = (share + chance) / 2
    error = np.sqrt(2 * mean * (1 - mean) / found.out_of)
    limit = min(TIMES_CART * chance, chance + WIDE_GAP)
    return share > max(limit, chance + STANDARD_ERRORS * error)


def _in_words(bands: int | None, left_out: str | None, study: Study) -> str:
    changes = [f"numbers are in {bands} bands"] if bands else []
    changes += [f"{study.title_of(left_out)} is left out"] if left_out else []
    return f" once {' and '.join(changes)}" if changes else ""
