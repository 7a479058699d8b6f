"""Every way of turning an original into releases, behind one call."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.reading.limits import MOST_RECORDS
from replication.reading.people import add_derived
from replication.reading.relations import Relations
from replication.reading.releases import read_releases
from replication.study import Study
from replication.synthesis.cart import Cart
from replication.synthesis.controls import Bootstrap, Independent, Masking
from replication.synthesis.draws import stream
from replication.synthesis.forest import Forest
from replication.synthesis.obeying import obey

Custom = Callable[[pd.DataFrame, int], pd.DataFrame]
"""A user's own method: it takes the original and a seed, and gives one release."""


@dataclass(frozen=True)
class Method:
    """`maker` is a dataclass of the method's settings; calling it makes the releases."""

    name: str
    description: str
    kind: Literal["synthesiser", "control", "comparator"]
    maker: Cart | Forest | Bootstrap | Independent | Masking


METHODS = {
    method.name: method
    for method in (
        Method("cart", "CART with synthpop's defaults", "synthesiser", Cart()),
        Method(
            "cart-2020",
            "CART as in the 2020 paper, on random pieces of the file",
            "synthesiser",
            Cart(cp=1e-4, pieces=0),
        ),
        Method(
            "cart-rates",
            "CART that keeps differences in rates",
            "synthesiser",
            Cart(min_leaf=0, prune=False, fewest_first=True, raked=True),
        ),
        Method("forest", "A random forest for each variable", "synthesiser", Forest()),
        Method("bootstrap", "Resampled records: sampling noise alone", "control", Bootstrap()),
        Method("independent", "Each variable drawn on its own", "control", Independent()),
        Method("pram", "Keys changed at random", "comparator", Masking(threshold=1)),
        Method("suppression", "Rare keys blanked", "comparator", Masking(redrawn=0.0)),
        Method("pram+suppression", "Keys changed, then rare ones blanked", "comparator", Masking()),
    )
}


def releases(
    original: pd.DataFrame,
    study: Study,
    method: str | Custom,
    *,
    m: int = 1,
    rows: int | None = None,
    seed: int = 1991,
    **settings: Any,
) -> Iterator[pd.DataFrame]:
    """m releases of a people frame, made as they are needed. A comparator gives only one.

    These are the raw releases that the book judges, and may hold rare real values: to make data for
    others, call `synthesise`. A release depends on its number and the seed, never on m.
    """
    if original.empty:
        raise InputError("The data hold no records, so there is nothing to synthesise.")
    m = _checked("m", m, 1)
    size = len(original) if rows is None else _checked("rows", rows, 1)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError("The seed must be a whole number, 0 or more.")
    if callable(method):
        if settings or rows is not None:
            raise InputError("A function takes no settings or rows here: set them inside it.")
        draws = drawn_by(method, original, m, seed)
        return (read_releases([draw], original, study)[0] for draw in draws)
    maker = named(method).maker
    defaults = asdict(maker)
    for name, value in settings.items():
        if name not in defaults:
            hint = suggestion(name, defaults) if defaults else "It has none."
            raise InputError(f"{method} has no setting {name!r}. {hint}")
        settings[name] = _checked(name, value, defaults[name])
    if "cp" in settings and not (defaults | settings)["prune"]:
        raise InputError("`cp` has no effect on trees that are not pruned: turn `prune` on.")
    made = replace(maker, **settings)(original, study, m, size, seed)
    if named(method).kind == "synthesiser" and (study.rules or study.computed):
        relations = Relations(original, study)
        made = (obey(each, relations, stream(seed, "rules", n)) for n, each in enumerate(made))
    return (add_derived(release, original, study) for release in made)


def named(method: str) -> Method:
    """The method of this name."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. {suggestion(str(method), METHODS)}")
    return METHODS[method]


def kind_of(method: str) -> str:
    """Releases from outside count as a synthesiser's."""
    return "synthesiser" if method == "outside" else named(method).kind


def drawn_by(method: Custom, original: pd.DataFrame, m: int, seed: int) -> Iterator[pd.DataFrame]:
    """A user's own method, run m times. Its releases are not yet checked."""
    for draw in range(_checked("m", m, 1)):
        release = method(original.copy(), int(stream(seed, "custom", draw).integers(2**31)))
        if not isinstance(release, pd.DataFrame):
            raise InputError("A method must return a pandas DataFrame: method(original, seed).")
        yield release


def _checked(name: str, value: Any, like: object) -> Any:
    """A setting as the same type as its default: a switch, a count, a share or a list of names."""
    number = isinstance(value, Real) and not isinstance(value, bool)
    if isinstance(like, bool):
        valid, wanted = isinstance(value, bool | np.bool_), "true or false"
    elif isinstance(like, int):
        valid = number and 1 <= value <= MOST_RECORDS and value % 1 == 0
        wanted = f"a whole number from 1 to {MOST_RECORDS:,}"
    elif isinstance(like, float):
        valid, wanted = number and 0 <= value <= 1, "a number from 0 to 1"
    else:
        value = [part.strip() for part in value.split(",")] if isinstance(value, str) else value
        valid = isinstance(value, list | tuple) and all(isinstance(part, str) for part in value)
        wanted = "a list of variables"
    if not valid:
        raise InputError(f"`{name}` must be {wanted}.")
    return type(like)(value)  # type: ignore[call-arg]
