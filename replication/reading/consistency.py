"""Hold a study to its data: the codes that it names, and the relations that it states."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from replication.errors import InputError, suggestion
from replication.reading.levels import determines, encode
from replication.reading.relations import Relations
from replication.study import SMALLEST_SHOWN, Study
from replication.study.fields import DOTTED, Code, as_code

MOST_BROKEN = 0.05


def check_relations(people: pd.DataFrame, study: Study) -> None:
    """A relation that many records break is misstated, and obeying it would bend the releases."""
    try:
        broken = Relations(people, study).broken(people)
    except (TypeError, ValueError):
        raise InputError(
            "`rules` or `[computed]` treats text as a number. Compare codes with == and != only."
        ) from None
    for text, wrong in broken.items():
        if wrong.mean() > MOST_BROKEN:
            raise InputError(
                f"Over {MOST_BROKEN:.0%} of the records break {text!r}. Correct it, "
                "or list the codes that mean no answer under `[missing]`."
            )
    for name, parent in study.derived.items():
        given = people[name].notna().to_numpy()
        if not determines(encode(people[parent]).codes[given], encode(people[name]).codes[given]):
            raise InputError(
                f"`derived.{name}` is {parent!r}, but records with the same {parent} differ in "
                f"{name}. Move {name!r} to `variables`."
            )


def respelt_for(people: pd.DataFrame, study: Study) -> Study:
    """A study's `"250.00"` means 250, unless the data have a category that is written so."""
    kept = {name: getattr(dtype, "categories", ()) for name, dtype in people.dtypes.items()}

    def meant(name: str, code: Code) -> Any:
        dotted = isinstance(code, str) and DOTTED.fullmatch(code)
        return as_code(code) if dotted and code not in kept.get(name, ()) else code

    def listed(table: Mapping[str, Iterable[Code]]) -> dict[str, tuple[Code, ...]]:
        return {name: tuple(meant(name, code) for code in table[name]) for name in table}

    labels = {
        name: {meant(name, code): label for code, label in given.items()}
        for name, given in study.labels.items()
    }
    design = replace(study.experiments, blank=listed(study.experiments.blank))
    study = replace(study, labels=labels, missing=listed(study.missing), experiments=design)
    return study.recoded(lambda _, name, code: meant(name, code))


def check_codes(people: pd.DataFrame, study: Study) -> None:
    """A code that neither the data nor the labels know is a slip, and would select no one."""
    known = cache(lambda name: encode(people[name], sort=False).levels)

    def check(key: str, name: str, code: Code) -> Code:
        labels = study.labels.get(name, {})
        if code in labels or code in known(name):
            return code
        counts = people[name].value_counts()
        meant = [c for c, label in labels.items() if label.casefold() == str(code).casefold()]
        shown = meant or [*counts.index[counts >= SMALLEST_SHOWN][:30]]
        hint = suggestion(str(meant[0] if meant else code), map(str, shown))
        raise InputError(
            f"`{key}` has the code {code!r}, which {name!r} never takes. "
            + (hint if shown else "Check the codebook.")
        )

    study.recoded(check)
