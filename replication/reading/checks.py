"""Faults that show only when a study and its data are put together."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.reading.codes import distinct
from replication.reading.coding import encode
from replication.reading.identifiers import is_identifier
from replication.study import SMALLEST_SHOWN, Study
from replication.study.analyses import Between, Where
from replication.study.fields import Code


def refuse_identifiers(people: pd.DataFrame, study: Study) -> None:
    for name in study.columns:
        if is_identifier(people[name], study.labels.get(name, {})):
            other = " If it is a quantity, list it in `numeric`; if categories, add `[labels]`."
            raise InputError(
                f"{name!r} looks like an identifier or a name, which synthesis would copy. "
                f"Take it out of `variables`.{'' if name in study.numeric else other}"
            )


def refuse_stray_rows(cells: pd.DataFrame) -> None:
    """Units, totals, notes and second headers would otherwise pass as people."""
    columns = {name: distinct(cells[name]) for name in cells}
    if len(columns) > 1 and all(name in levels for name, (_, levels) in columns.items()):
        raise InputError("The header is repeated among the records. Keep only the first.")
    repeating = [column for column in columns.values() if len(column[1]) + 2 <= len(cells) / 2]
    for row, what in ((0, "first row"), (-1, "last row")):
        alone = [np.count_nonzero(positions == positions[row]) == 1 for positions, _ in repeating]
        blank = [p[row] < 0 or not str(levels[p[row]]).strip() for p, levels in repeating]
        if len(alone) > 1 and any(alone) and np.logical_or(alone, blank).all():
            raise InputError(
                f"The {what} is unlike any record, as units, totals and notes are. Remove it."
            )


def check_derived(people: pd.DataFrame, study: Study) -> None:
    for name, parent in study.derived.items():
        child, (parents, levels) = encode(people[name]).codes, encode(people[parent])
        mapping = np.zeros(len(levels), dtype=child.dtype)
        mapping[parents] = child
        if (mapping[parents] != child).any():
            raise InputError(
                f"`derived.{name}` is {parent!r}, but records with the same {parent} differ in "
                f"{name}. Move {name!r} to `variables`."
            )


def check_codes(people: pd.DataFrame, study: Study) -> None:
    """A code that neither the data nor the labels know is a slip, and would select no one."""
    for key, name, codes in _codes_used(study):
        labels = study.labels.get(name, {})
        known = distinct(people[name])[1]
        for code in codes:
            if code not in labels and code not in known:
                counts = people[name].value_counts()
                shown = [*counts.index[counts >= SMALLEST_SHOWN][:30]]
                meant = [
                    c for c, label in labels.items() if label.casefold() == str(code).casefold()
                ]
                hint = suggestion(str(meant[0] if meant else code), map(str, meant or shown))
                raise InputError(
                    f"`{key}` has the code {code!r}, which {name!r} never takes. "
                    + (hint if meant or shown else "Check the codebook.")
                )


def _codes_used(study: Study) -> Iterator[tuple[str, str, Iterable[Code]]]:
    yield from _codes_in("experiments", study.experiments.where)
    for i, model in enumerate(study.models, 1):
        yield from _codes_in(f"models[{i}]", model.where)
        yield f"models[{i}].positive", model.outcome, model.positive
        for j, effect in enumerate(model.findings, 1):
            if effect.level is not None:
                yield f"models[{i}].findings[{j}].level", effect.predictor, [effect.level]
    for i, table in enumerate(study.tables, 1):
        yield from _codes_in(f"tables[{i}]", table.where)
        for j, finding in enumerate(table.findings, 1):
            key = f"tables[{i}].findings[{j}]"
            yield f"{key}.columns", table.column, finding.columns
            for side, rows in (("higher", finding.higher), ("lower", finding.lower)):
                for place, name in enumerate(table.rows):
                    yield f"{key}.{side}", name, [row[place] for row in rows]


def _codes_in(key: str, where: Where) -> Iterator[tuple[str, str, Iterable[Code]]]:
    for name, wanted in where.items():
        if not isinstance(wanted, Between):
            yield f"{key}.where.{name}", name, wanted
