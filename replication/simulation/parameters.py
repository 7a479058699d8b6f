"""The parameter files as typed models. The head of `variables.toml` explains their keys."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from replication.reading import facts
from replication.simulation.conditions import CODES, Condition, Factor, codes_in, condition

IMPOSSIBLE = 1e-60
"""The odds of a structural zero: never drawn, yet finite on the log scale."""


class Term(NamedTuple):
    """Adds `when` times `effect` to the log odds of each code."""

    when: Condition
    effect: np.ndarray


class Target(NamedTuple):
    """The sizes of some groups of codes among the people in `when`.

    `groups` has a row of 0 and 1 for each size. Sizes are numbers of records in a file of the
    SAR's size if `kind` is "counts", and otherwise relative to each other.
    """

    status: str
    kind: str
    when: str
    groups: np.ndarray
    sizes: np.ndarray

    @property
    def name(self) -> str:
        return f"{self.status} {self.kind}: {self.when}"

    @property
    def reach(self) -> str:
        """Whose odds move to meet the target."""
        return "all" if self.kind == "overall" else self.when


@dataclass(frozen=True)
class Model:
    """A multinomial logit for one variable, which is blank for people outside `among`."""

    name: str
    codes: np.ndarray
    among: Condition
    terms: tuple[Term, ...]
    targets: tuple[Target, ...]

    def shifted(self, shifts: Mapping[str, Sequence[float]]) -> "Model":
        """With a term for each target, whose log odds ratios bring the model on to it."""
        extra = [Term(condition(t.reach), shifts[t.name] @ t.groups) for t in self.targets]
        return replace(self, terms=(*self.terms, *extra))


@cache
def fitted_models() -> tuple[Model, ...]:
    shifts = facts("standin/fitted")
    return tuple(model.shifted(shifts[model.name]) for model in unfitted_models())


def unfitted_models() -> list[Model]:
    return [_model(name, entry) for name, entry in variables().items()]


def variables() -> dict[str, Any]:
    """`variables.toml` as it is written, in the order of simulation."""
    return facts("standin/variables")


def _model(name: str, entry: Mapping[str, Any]) -> Model:
    codes = np.array(codes_in(entry["codes"]), dtype=np.int16)
    targets = tuple(
        Target(status, kind, when, _members(codes, sizes), np.array([*sizes.values()], dtype=float))
        for status in ("assumed", "published")
        for kind in ("shares", "overall", "counts")
        for when, sizes in entry.get(status, {}).get(kind, {}).items()
    )
    terms = tuple(_terms(name, codes, entry))
    return Model(name, codes, condition(entry.get("among", "all")), terms, targets)


def _terms(name: str, codes: np.ndarray, entry: Mapping[str, Any]) -> Iterator[Term]:
    assumed = entry.get("assumed", {})
    for when, allowed in entry.get("only", {}).items():
        odds = np.where(np.isin(codes, codes_in(allowed)), 1, IMPOSSIBLE)
        yield Term(condition(when), np.log(odds))
    for when, ratios in assumed.get("odds", {}).items():
        logs = np.log(np.maximum([*ratios.values()], IMPOSSIBLE))
        yield Term(condition(when), logs @ _members(codes, ratios))
    for when, ratios in assumed.get("smooth_odds", {}).items():
        knots = [int(code) for code in ratios]
        yield Term(condition(when), np.interp(codes, knots, np.log([*ratios.values()])))
    for when, curve in assumed.get("by_age", {}).items():
        ratios = {group: odds for group, odds in curve.items() if group != "ages"}
        effects = np.log([*ratios.values()]).T @ _members(codes, ratios)
        for peak, effect in zip(np.eye(len(effects)), effects, strict=True):
            tent = Factor("AGE", np.asarray(np.interp(CODES, curve["ages"], peak)))
            yield Term((*condition(when), tent), effect)
    for group, spread in assumed.get("area_sd", {}).items():
        # An area's character belongs to the country, so it must not depend on the sample's seed.
        random = np.random.default_rng(zlib.crc32(f"{name} {group}".encode()))
        character = Factor("AREAP", random.standard_normal(len(CODES)))
        yield Term((character,), spread * np.isin(codes, codes_in(group)))


def _members(codes: np.ndarray, groups: Mapping[str, Any]) -> np.ndarray:
    """Which codes (columns) each key (rows) names."""
    named = [set(codes_in(group)) for group in groups]
    return np.array([[code in group for code in codes.tolist()] for group in named], dtype=float)
