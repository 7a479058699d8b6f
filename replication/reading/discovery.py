"""Find the groupings, sums and orderings that a file's records obey, for `starter` to propose."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from replication.reading.levels import determines, encode
from replication.reading.relations import Relations
from replication.study import SMALLEST_SHOWN, Study
from replication.study.expressions import expression

MOST_NUMBERS = 40
SAMPLE = 2_000
EVIDENCE = 20
"""How many records must bear a relation out."""
MOST_POOLED = 0.1
SLIPS = 0.01
"""The share of records in which a computed value may be wrong, or a grouping blank."""
FORMS = ("a * b", "a / b", "100 * a / b", "a / b ** 2", "a / (b / 100) ** 2", "log(a)", "a ** 2")


def with_relations(people: pd.DataFrame, study: Study) -> Study:
    """Whole-number codes that take part in a computed value become numeric."""
    counts = {name: people[name].nunique() for name in people}
    numeric = [name for name in people if name in study.numeric or _may_be_count(people[name])]
    numeric = [name for name in numeric if "`" not in name]
    numeric = sorted(numeric, key=lambda name: -counts[name])[:MOST_NUMBERS]
    values = Relations(people, study).values
    numbers = pd.DataFrame({name: values(people, name) for name in numeric}, dtype=float)
    computed = _computed(numbers.drop(columns=list(study.dates), errors="ignore"))
    used = {n for name, text in computed.items() for n in (name, *expression(text).names)}
    rules = [
        f"{_quoted(low)} <= {_quoted(high)}"
        for low, high in permutations(numbers, 2)
        if (low in study.dates) == (high in study.dates)
        and not ({low, high} & {*computed} and {low, high} <= used)
        and (min(counts[low], counts[high]) > 5 or {low, high} <= {*study.numeric})
        and _is_ordered(numbers[low].to_numpy(), numbers[high].to_numpy())
    ]
    quantities = tuple(name for name in study.variables if name in {*study.numeric, *used})
    ruled = {name for rule in rules for name in expression(rule).names}
    derived = _groupings(people.drop(columns=list(computed)), counts, quantities, ruled)
    variables = tuple(name for name in study.variables if name not in derived)
    found = {"computed": computed, "rules": tuple(rules), "derived": derived}
    return replace(study, variables=variables, numeric=quantities, **found)  # type: ignore[arg-type]


def _may_be_count(column: pd.Series) -> bool:
    codes = column.cat.categories
    return len(codes) > 2 and pd.api.types.is_integer_dtype(codes)


def _computed(numbers: pd.DataFrame) -> dict[str, str]:
    found: dict[str, str] = {}
    used: set[str] = set()
    for name, text in _candidates(numbers[:: -(-len(numbers) // SAMPLE) or 1]):
        inputs = expression(text).names
        if name in found or name in used:
            continue
        study = Study("", (name, *inputs), (name, *inputs), computed={name: text})
        relations, complete = Relations(numbers, study), numbers[[name, *inputs]].dropna()
        (wrong,) = relations.broken(complete).values()
        wrong |= ~relations.evaluate(text, complete)[1]
        # Each input must matter, and the value must vary, or rounding alone could explain it.
        varying = (complete != complete.median()).sum().min() >= EVIDENCE / 2
        if varying and complete[name].nunique() > 2 and wrong.mean() <= SLIPS:
            found[name] = text
            used |= {*inputs}
    return found


def _candidates(sample: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Sums of any length, then products and ratios of two, that nearly fit a sample."""
    from scipy.optimize import nnls

    if len(sample) < EVIDENCE or sample.shape[1] < 2:
        return
    for name in sample.mean().sort_values(kind="stable").index:
        rows = sample.dropna(subset=name).fillna(0)
        others = rows.drop(columns=name)
        if len(rows) >= EVIDENCE:
            parts = others.columns[abs(nnls(others, rows[name], maxiter=10_000)[0] - 1) < 0.2]
            if len(parts) > 1:
                yield name, " + ".join(map(_quoted, parts))
    few = sample[:: len(sample) // 100 or 1]
    grid = few.to_numpy()
    for form in FORMS:
        for a, b in permutations(range(grid.shape[1]), 2):
            value = expression(form)({"a": grid[:, [a]], "b": grid[:, [b]]})
            gaps = abs(grid - np.where(np.isfinite(value), value, np.nan))
            close = (gaps <= 0.03 * abs(grid)).sum(axis=0) > 0.9 * (gaps >= 0).sum(axis=0)
            for c in np.setdiff1d(np.flatnonzero(close), [a, b]) if close.any() else ():
                names = {"a": _quoted(few.columns[a]), "b": _quoted(few.columns[b])}
                yield few.columns[c], re.sub(r"\b[ab]\b", lambda it: names[it[0]], form)  # noqa: B023


def _is_ordered(low: np.ndarray, high: np.ndarray) -> bool:
    """Nobody has `low` above `high`, though many would if the two were unrelated."""
    if (low[:SAMPLE] > high[:SAMPLE]).any() or (low > high).any() or not (low < high).any():
        return False
    both = low <= high
    return np.searchsorted(np.sort(high[both]), low[both]).mean() >= EVIDENCE / 4


def _groupings(
    people: pd.DataFrame, counts: dict[str, int], numeric: tuple[str, ...], ruled: set[str]
) -> dict[str, str]:
    """Each variable that groups another's categories, or cuts a number into bands."""
    codes = {name: encode(people[name]).codes for name in people}
    finest, found = sorted(people, key=lambda name: -counts[name]), {}
    for name in (name for name in finest if name not in (*numeric, *ruled)):
        blank = people[name].isna().to_numpy()
        rows = np.flatnonzero(~blank | (blank.mean() > SLIPS))
        for parent in (each for each in finest if counts[each] > counts[name]):
            if parent in found or not determines(codes[parent][rows[:99]], codes[name][rows[:99]]):
                continue
            fine, coarse = codes[parent][rows], codes[name][rows]
            if not determines(fine, coarse):
                continue
            sizes, unusual = np.bincount(fine), fine[coarse != np.bincount(coarse).argmax()]
            if parent in numeric:
                sound = np.count_nonzero(np.diff(coarse[fine.argsort()])) <= counts[name]
            else:  # What follows a pooled category would lose its links with the rest.
                sound = sizes[sizes < SMALLEST_SHOWN].sum() < MOST_POOLED * len(fine)
            if sound and len(unusual) >= EVIDENCE:
                found[name] = parent
                break
    return found


def _quoted(name: str) -> str:
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if plain else f"`{name}`"
