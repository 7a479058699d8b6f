"""Tables of percentages, counts or index numbers, each made from a frame of counts."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from replication.estimation.combinations import collapse
from replication.estimation.estimates import Estimates
from replication.reading.levels import encode


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Table(Estimates):
    """`records` holds every count, including columns that are not scored."""

    per_share: float = 100.0
    """Turns a share into the unit of a finding: per cent, or index points."""
    file_size: int = 0
    overlapping: tuple[Hashable, ...] = ()
    """Rows, such as a total, whose people are in other rows too."""

    @property
    def separate(self) -> np.ndarray:
        """Which rows share no people, and so may be added up."""
        return ~self.records.index.isin(self.overlapping)

    def on_grid_of(self, original: Estimates) -> tuple[np.ndarray, np.ndarray]:
        assert isinstance(original, Table)
        rows, columns = original.values.axes
        # Nobody in a row is a count of zero, but leaves a percentage undefined.
        counted = self.kind == "counts"
        scale = original.file_size / max(self.file_size, 1) if counted else 1.0
        grid = np.ix_(positions(self.values.index, rows), positions(self.values.columns, columns))
        padded = np.zeros((2, len(self.values) + 1, self.values.shape[1] + 1))
        padded[:, :-1, :-1] = self.values.to_numpy(), self.variances.to_numpy()
        padded[:, -1] = 0.0 if counted else np.nan
        return padded[0][grid] * scale, padded[1][grid] * scale**2

    def problems(self, original: Estimates) -> Mapping[Hashable, str]:
        present = set(self.values.index[self.scored.any(axis=1)])
        wanted = original.values.index[original.scored.any(axis=1)]
        return {row: "no records" for row in wanted if row not in present and self.kind != "counts"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Averages(Table):
    """Means, or weighted percentages. `records` still counts records, whatever their weights."""

    bases: np.ndarray
    """Each row's sums of w and w², where w is a record's weight."""
    sums: np.ndarray
    """Each cell's sums of wy, w²y and w²y². In a percentage, y is 1 in the cell and 0 outside."""

    def pooled(self, rows: np.ndarray, columns: np.ndarray) -> tuple[float, float]:
        """The mean or share of some cells together, and its variance."""
        sums, records = self.sums[:, rows][:, :, columns], self.records.to_numpy()[rows].sum()
        return _average(self.kind, self.bases[:, rows].sum(1), sums.sum((1, 2)), records)


def averages(kind: str, counts: pd.DataFrame, bases: np.ndarray, sums: np.ndarray) -> Averages:
    """The `sums` are of the first columns of `counts`. Any others are only counted."""
    records, unit = counts.to_numpy().sum(axis=1), 1.0 if kind == "means" else 100.0
    values, variances = _average(kind, bases[:, :, None], sums, records[:, None])
    axes = counts.index, counts.columns[: sums.shape[2]]
    frames = pd.DataFrame(values * unit, *axes), pd.DataFrame(variances * unit**2, *axes)
    return Averages(**vars(_table(kind, counts, *frames, per_share=unit)), bases=bases, sums=sums)


def _average(kind: str, bases: np.ndarray, sums: np.ndarray, records: Any) -> tuple[Any, Any]:
    """With equal weights, the variance is Wald's for a share and s²/n for a mean."""
    mean = sums[0] / bases[0]
    variance = np.maximum(sums[2] - 2 * mean * sums[1] + mean**2 * bases[1], 0) / bases[0] ** 2
    return mean, variance * (records / np.maximum(records - 1, 1) if kind == "means" else 1)


def tally(people: pd.DataFrame) -> pd.DataFrame:
    """Each distinct row once, with its frequency in `n`: a quick `value_counts(dropna=False)`."""
    cells, n = collapse(people)
    return cells.assign(n=n)


def regroup(codes: pd.Series, groups: Mapping[str, Iterable[Hashable]]) -> pd.Series:
    """Each code's group, with the groups in the order given. Other codes become blank."""
    place = {code: place for place, members in enumerate(groups.values()) for code in members}
    coded = encode(codes)
    places = np.array([place.get(level, -1) for level in coded.levels], dtype=int)
    return pd.Series(pd.Categorical.from_codes(places[coded.codes], list(groups)), codes.index)


def percentages(
    counts: pd.DataFrame, only: Hashable | None = None, overlapping: Sequence[Hashable] = ()
) -> Table:
    """Row percentages with Wald variances on each row's own base. `only` keeps one column."""
    counts, shares, bases = _shares(counts, only)
    variances = shares * (100**2 * (1 - shares.to_numpy()) / bases)
    return _table("percentages", counts, 100 * shares, variances, overlapping=tuple(overlapping))


def frequencies(counts: pd.DataFrame, file_size: int) -> Table:
    """Counts, each binomial out of the whole file. A release's are later scaled by n/k."""
    values = counts.astype(float)
    return _table("counts", counts, values, values * (1 - values / file_size), file_size=file_size)


def index_numbers(counts: pd.DataFrame, of: Hashable) -> Table:
    """Each row's share in one column, with the share among everyone set to 100. No intervals."""
    counts, shares, bases = _shares(counts, of)
    total = counts[of].sum()
    per_share = 100 * bases.sum() / total if total else np.nan
    return _table("index", counts, per_share * shares, np.nan * shares, per_share=per_share)


def _shares(
    counts: pd.DataFrame, only: Hashable | None
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    bases = counts.to_numpy().sum(axis=1, keepdims=True)
    counts, bases = counts.loc[bases[:, 0] > 0], bases[bases[:, 0] > 0]
    if only is None:
        return counts, counts / bases, bases
    if only not in counts:
        counts = counts.reindex(columns=[*counts.columns, only], fill_value=0)
    return counts, counts.loc[:, counts.columns == only] / bases, bases


def _table(
    kind: str, counts: pd.DataFrame, values: pd.DataFrame, variances: pd.DataFrame, **more: Any
) -> Table:
    bases = counts.to_numpy().sum(axis=1)
    return Table(
        kind=kind,
        values=values,
        variances=variances,
        records=counts,
        size=int(bases[~counts.index.isin(more.get("overlapping", ()))].sum()),
        smallest_group=int(min(bases[bases > 0], default=0)),
        **more,
    )


def positions(labels: pd.Index, wanted: pd.Index) -> np.ndarray:
    """Where each wanted label is, or -1. Unlike `reindex`, this ignores the kind of index."""
    position = {label: place for place, label in enumerate(labels)}
    return np.array([position.get(label, -1) for label in wanted], dtype=np.intp)
