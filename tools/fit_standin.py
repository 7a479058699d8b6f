"""Bring each model on to its census targets, by iterative proportional fitting.

After editing a file in `data/standin`, run `python -m tools.fit_standin`.
It rewrites `fitted.toml`, so that simulating needs no fitting and is the same at any size.
"""

import numpy as np
import pandas as pd

from replication.reading import DATA
from replication.simulation.conditions import People, condition, evaluate
from replication.simulation.models import draw, odds
from replication.simulation.parameters import Model, Target, unfitted_models
from replication.simulation.places import SAR_ROWS, blocks, settle

FITTED = DATA / "standin" / "fitted.toml"

POPULATION = 5 * SAR_ROWS
"""Larger than the SAR, so that the luck of one simulation is not fitted into every other."""

PILOT = 400_000
"""About how many people stand for that population in one model's fit."""

ROUNDS = 80
TOLERANCE = 0.002


def fit(models: list[Model], seed: int = 0) -> dict[str, dict[str, list[float]]]:
    """Each target's log odds ratios, fitted in order on a population that grows as they are."""
    random = np.random.default_rng(seed)
    people = settle(POPULATION, random)
    shifts = {}
    for model in models:
        shifts[model.name] = rake(model, people) if model.targets else {}
        fitted = model.shifted(shifts[model.name])
        people[model.name] = np.concatenate([draw(fitted, part, random) for part in blocks(people)])
    return shifts


def rake(model: Model, people: People) -> dict[str, list[float]]:
    """Scale the odds to each target in turn. If targets conflict, the last (published) wins."""
    chosen, weights, inside = _pilot(model, people)
    chances = odds(model.shifted({t.name: 0 * t.sizes for t in model.targets}), people, chosen).T
    chances = np.ascontiguousarray(chances / chances.sum(axis=1, keepdims=True))
    shifts = {target.name: np.zeros(len(target.sizes)) for target in model.targets}
    for _ in range(ROUNDS):
        largest = 0.0
        for target, rows in zip(model.targets, inside, strict=True):
            step = _step(target, weights[rows] @ chances[rows])
            moved = slice(None) if target.reach == "all" else rows
            part = chances[moved] * np.exp(step @ target.groups)
            chances[moved] = part / part.sum(axis=1, keepdims=True)
            shifts[target.name] += step
            largest = max(largest, np.abs(step).max())
        if largest < TOLERANCE:
            break
    return {name: shift.round(4).tolist() for name, shift in shifts.items()}


def _step(target: Target, expected: np.ndarray) -> np.ndarray:
    """The log odds ratios that would turn the expected number with each code into the target."""
    found = target.groups @ expected
    if target.kind != "counts":
        return np.log(target.sizes / target.sizes.sum() * found.sum() / found)
    others = (expected.sum() - target.sizes.sum()) / (expected.sum() - found.sum())
    return np.log(target.sizes / found / others)


def _pilot(model: Model, people: People) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """A sample weighted to the SAR's size, rich in small groups, and each target's rows of it."""
    asked = np.flatnonzero(evaluate(model.among, people))
    covered = pd.DataFrame(
        {t.name: evaluate(condition(t.when), people)[asked] > 0 for t in model.targets}
    )
    strata = covered.groupby(list(covered))
    sizes = strata.transform("size").to_numpy()
    quotas = np.minimum(sizes, np.maximum(sizes * PILOT // len(asked), PILOT // strata.ngroups))
    kept = strata.cumcount().to_numpy() < quotas
    inside = [np.flatnonzero(covered[name].to_numpy()[kept]) for name in covered]
    return asked[kept], (sizes / quotas)[kept] * SAR_ROWS / len(people["AREAP"]), inside


def _as_toml(shifts: dict[str, dict[str, list[float]]]) -> str:
    lines = ["# Written by `python -m tools.fit_standin`: each target's log odds ratios."]
    for variable, targets in shifts.items():
        lines += ["", f"[{variable}]", *(f'"{name}" = {shift}' for name, shift in targets.items())]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    FITTED.write_text(_as_toml(fit(unfitted_models())), encoding="utf-8")
