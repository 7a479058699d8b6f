"""An original in two forms: as its analyst has it, and in the codes that a synthesiser takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_any_real_numeric_dtype

from replication.errors import InputError
from replication.rating.findings import Exhibit
from replication.rating.from_code import columns_used
from replication.reading.files import Data, read_raw
from replication.reading.guessing import MOST_CODES, MOST_PROPOSED
from replication.reading.levels import encode
from replication.reading.people import read, read_labelled
from replication.reading.releases import read_releases
from replication.reading.starter import starter
from replication.reading.study_file import load_study
from replication.study import Study

UNREAD = ("mixed", "date", "datetime", "datetime64", "timedelta", "timedelta64", "period")


@dataclass(frozen=True, repr=False)
class Original:
    """`frame` and `people` hold the same records, in the same order."""

    frame: pd.DataFrame
    people: pd.DataFrame
    study: Study
    left_out: Sequence[str] = ()
    recoded: Sequence[str] = ()
    """Columns, such as dates, that a study cannot read as they are, and that are coded here."""

    @classmethod
    def of_study(cls, data: Data, study: Any) -> Self:
        """A frame keeps its types. A file's whole numbers are integers, and its words are text."""
        people, study = read_labelled(data, study)
        if isinstance(data, pd.DataFrame):
            frame = read_raw(data, study).cells.reset_index(drop=True)
        else:
            frame = pd.DataFrame({name: _plain(column) for name, column in people.items()})
        # Spellings that the study reads as one must be one in the original, as in its releases.
        return cls(cls(frame, people, study).typed(people), people, study)

    @classmethod
    def inferred(cls, frame: pd.DataFrame, exhibits: Sequence[Exhibit]) -> Self:
        """The variables that `starter` proposes, and any other column that an exhibit uses."""
        if frame.columns.has_duplicates or {*map(type, frame.columns)} - {str}:
            raise InputError("Give each column of the frame a name of its own, as text.")
        frame = frame.reset_index(drop=True)
        readable = frame[
            [n for n in frame if n == n.strip() and infer_dtype(frame[n]) not in UNREAD]
        ]
        study = replace(load_study(starter(readable)), tables=(), models=())
        people = read(readable, study)
        doubtful = [name for name in frame if name not in people]
        used = columns_used(exhibits, frame, doubtful)
        merged = [n for n in people if people[n].nunique(False) != frame[n].nunique(False)]
        people = people.assign(**{name: _coded(frame[name]) for name in (*merged, *used)})
        numeric = tuple(people.select_dtypes(float))
        missing = {name: codes for name, codes in study.missing.items() if name not in merged}
        study = replace(
            study, variables=tuple(people), numeric=numeric, missing=missing, derived={}
        )
        left_out = [name for name in doubtful if name not in used]
        return cls(frame.drop(columns=left_out), people, study, left_out, [*merged, *used])

    def typed(self, release: pd.DataFrame) -> pd.DataFrame:
        """A release in codes, with the original's own values and types in their place."""
        if self.frame is self.people:
            return release
        names = [name for name in self.frame if name in release]
        return pd.DataFrame({n: _typed(release[n], self._known[n], self.frame[n]) for n in names})

    @cached_property
    def _known(self) -> dict[str, pd.Series]:
        return {name: column.drop_duplicates() for name, column in self.people.items()}

    def outside(self, releases: Iterable[Data]) -> Iterable[pd.DataFrame]:
        """Releases made elsewhere, checked against the original and given its types."""
        releases, plain = list(releases), self.people.drop(columns=list(self.recoded))
        variables = tuple(name for name in self.study.variables if name in plain)
        checked = read_releases(releases, plain, replace(self.study, variables=variables))
        for source, release in zip(releases, checked, strict=True):
            columns = self.typed(release)
            for name in self.recoded:
                if not isinstance(source, pd.DataFrame) or name not in source:
                    raise InputError(f"Give each release as a frame with the column {name!r}.")
                columns[name] = _cast(source[name].reset_index(drop=True), self.frame[name].dtype)
            yield columns[self.frame.columns]


def _plain(column: pd.Series) -> pd.Series:
    values = column.astype(object).infer_objects()
    return _cast(values, np.dtype(int)) if values.dtype == float else values


def _coded(column: pd.Series) -> pd.Series:
    """Dates, and text with very many values, are synthesised by their rank."""
    if is_any_real_numeric_dtype(column) and not np.isinf(column.astype(float)).any():
        return column.astype(float)
    codes, levels = encode(column)
    ranks = pd.Series(codes).mask(column.isna())
    if len(levels) > (MOST_CODES if infer_dtype(column) in UNREAD[1:] else MOST_PROPOSED):
        return ranks.astype(float)
    return pd.Series(pd.Categorical.from_codes(*pd.factorize(ranks, sort=True)))


def _typed(values: pd.Series, known: pd.Series, given: pd.Series) -> pd.Series:
    """Each value is looked up in a record of the original that holds it."""
    codes, levels = encode(values, sort=False)
    places = pd.Index(known.to_numpy()).get_indexer(levels)
    cells = given.take(known.index[places]).reset_index(drop=True)
    if (places[codes] < 0).any():
        cells = _cast(cells.astype(object).where(places >= 0, levels.to_numpy()), given.dtype)
    return cells.take(codes).reset_index(drop=True)


def _cast(values: pd.Series, dtype: Any) -> pd.Series:
    """As that type, unless a value would change. New categories come last."""
    if isinstance(dtype, pd.CategoricalDtype):
        order = list(dict.fromkeys([*dtype.categories, *values.dropna().unique()]))
        return values.astype(object).astype(pd.CategoricalDtype(order, dtype.ordered))
    try:
        cast = values.astype(dtype)
    except (TypeError, ValueError, OverflowError):
        return values.infer_objects()
    changed = dtype.kind in "iub" and not cast.astype(float).equals(values.astype(float))
    return values.infer_objects() if changed else cast
