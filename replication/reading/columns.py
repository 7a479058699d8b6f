"""What every format's reader is asked for, and what it gives back."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.reading import limits
from replication.reading.dates import as_days
from replication.reading.quantities import numbers
from replication.study import Study
from replication.study.fields import Code


class Raw(NamedTuple):
    """Cells as the file has them, under the study's names."""

    cells: pd.DataFrame
    labels: Mapping[str, Mapping[Code, str]] = {}
    missing: Mapping[str, tuple[Code, ...]] = {}
    semicolons: bool = False
    titles: Mapping[str, str] = {}

    def quantity(self, cells: pd.Series, study: Study) -> np.ndarray:
        name = str(cells.name)
        if name in study.dates:
            return as_days(cells, study.dates[name], [*map(str, study.missing.get(name, ()))])
        return numbers(cells, study.blank_words(name), self.semicolons)


class Wanted(NamedTuple):
    """The study's columns or, with no study, all that a study could hold.

    `top_only` asks just whether they are there.
    """

    study: Study | None
    optional: Collection[str] = ()
    top_only: bool = False

    def among(self, names: Sequence[object], records: int = 0) -> dict[str, int]:
        """Where each variable is, in the file's order."""
        limits.check_records(records)
        exact = [unicodedata.normalize("NFC", str(name)).strip() for name in names]
        loose = [*map(loosely, exact)]
        named = [name for name in exact if name][: limits.MOST_VARIABLES]
        variables = self.study.columns if self.study else named
        limits.check_variables(len(variables))
        found: dict[str, int] = {}
        absent = []
        for variable in variables:
            among, wanted = (exact, variable) if variable in exact else (loose, loosely(variable))
            if among.count(wanted) > 1 or (
                wanted in among and among.index(wanted) in found.values()
            ):
                raise InputError(f"Two columns could be {variable!r}. Rename or remove one.")
            if wanted in among:
                found[variable] = among.index(wanted)
            elif variable not in self.optional:
                absent.append(variable)
        if absent:
            spare = [name for i, name in enumerate(exact) if name and i not in found.values()]
            hint = "Add it, or take it out of the study."
            raise InputError(
                f"There is no column for {', '.join(map(repr, absent))}, which the study lists. "
                + (suggestion(absent[0], spare) if spare else hint)
            )
        return dict(sorted(found.items(), key=lambda item: item[1]))


def loosely(name: str) -> str:
    """R writes `Marital Status` as `Marital.Status`, and Stata as `marital_status`."""
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", name).strip().casefold())
