"""What must be hidden in one exhibit because of another.

An exhibit is any function, so nothing says which people lie behind its numbers. To find out, the
file is dealt at random into parts, and the exhibit is run on each. A cell's counts in the parts are
its tally: cells of the same people have the same tally, and tallies add up as people do.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from replication.estimation.comparing import estimated, quietly
from replication.estimation.estimates import Estimates
from replication.estimation.fitted import INTERCEPT, FittedModel
from replication.estimation.results import KIND
from replication.estimation.tables import Table, frequencies, positions
from replication.rating.disclosure import Hidden, hide
from replication.rating.findings import Exhibit
from replication.study import SMALLEST_SHOWN

PARTS = 16


def hide_together(
    exhibits: Sequence[Exhibit], truths: Sequence[Estimates], original: pd.DataFrame
) -> list[Hidden]:
    """What to hide in each exhibit, so that none gives back what another hides."""
    parts = cache(lambda: _deal(original))
    everything = [Tallied(*each, parts) for each in zip(exhibits, truths, strict=True)]
    shown: list[Tallied] = []
    for each in everything:
        if twin := next((other for other in shown if _nearly_same(each, other, original)), None):
            each.withhold(
                f"its records differ from those of {twin.exhibit.name} by fewer than "
                f"{SMALLEST_SHOWN} people, whom a comparison would reveal"
            )
        else:
            shown.append(each)
    nested = [pair for pair in permutations(shown, 2) if _contains(*pair)]
    for whole, part in nested:
        _hide_remainder(whole, part, later=max(whole, part, key=shown.index))
    # Whatever is newly hidden needs cover, which must be hidden everywhere in its turn.
    changed = True
    while changed:
        changed = False
        for whole, part in nested:
            changed |= part.hide(_moved(whole.hidden.cells, whole.truth, part.truth))
        for source, other in permutations(shown, 2):
            if source.hidden.cells.any() and not (source.hidden.reason or other.hidden.reason):
                changed |= _hide_revealing(source, other)
    return [each.hidden for each in everything]


class Tallied:
    """An exhibit of the original, and what is so far hidden in it. Tallies are made on demand."""

    def __init__(
        self, exhibit: Exhibit, truth: Estimates, parts: Callable[[], list[pd.DataFrame]]
    ) -> None:
        self.exhibit, self.truth, self.parts = exhibit, truth, parts
        self.hidden = hide(truth, exhibit.findings)

    def hide(self, cells: np.ndarray) -> bool:
        """Hide these cells too, with cover. Says whether any was new."""
        new = bool((cells & ~self.hidden.cells).any())
        if new:
            self.hidden = hide(self.truth, self.exhibit.findings, cells | self.hidden.cells)
        return new

    def withhold(self, reason: str) -> None:
        self.hidden = Hidden(np.ones_like(self.hidden.cells), self.hidden.unnamed, reason)

    @cached_property
    def tallies(self) -> np.ndarray:
        """By row, column and part. A model's rows are everyone and its terms, by the outcome."""
        with quietly():
            return np.stack([self._counts_among(part) for part in self.parts()], axis=-1)

    @property
    def size(self) -> np.ndarray:
        """The tally of all its records."""
        rows = self.truth.separate if isinstance(self.truth, Table) else [0]
        return self.tallies[rows].sum(axis=(0, 1))

    @cached_property
    def totals(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each way to add up a table's cells: the tallies, and the place of each cell's total."""
        rows, columns = self.truth.records.axes
        row, column = np.indices((len(rows), len(columns))).reshape(2, -1)
        levels = [pd.factorize(rows.get_level_values(i))[0][row] for i in range(rows.nlevels)]
        assert isinstance(self.truth, Table)
        apart = np.where(self.truth.separate[row], -1, row)
        cells = pd.DataFrame(self.tallies.reshape(-1, PARTS))
        ways = (
            cells.groupby([apart, *kept])
            for count in range(1, rows.nlevels + 2)
            for kept in combinations([*levels, column], count)
        )
        shape = len(rows), len(columns)
        return [(way.sum().to_numpy(), way.ngroup().to_numpy().reshape(shape)) for way in ways]

    def _counts_among(self, part: pd.DataFrame) -> np.ndarray:
        # A user's function may need a category that so few records lack, or lose a term with it.
        with suppress(Exception):
            found = estimated(self.exhibit.estimate, part)
            if found.kind != KIND or found.records.index.equals(self.truth.records.index):
                return self._counts(found)
        others = pd.concat(each for each in self.parts() if each is not part)
        return self._counts(self.truth) - self._counts(estimated(self.exhibit.estimate, others))

    def _counts(self, estimates: Estimates) -> np.ndarray:
        if isinstance(estimates, Table):
            return _moved(estimates.records.to_numpy(float), estimates, self.truth)
        assert isinstance(estimates, FittedModel)
        rows = [INTERCEPT, *self.truth.records.index]
        return estimates.split.reindex(rows, fill_value=0).to_numpy()


def _deal(people: pd.DataFrame) -> list[pd.DataFrame]:
    dealt = np.random.default_rng(0).integers(PARTS, size=len(people))
    return [people[dealt == part] for part in range(PARTS)]


def _nearly_same(a: Tallied, b: Tallied, people: pd.DataFrame) -> bool:
    sizes = a.truth.size, b.truth.size
    if np.ptp(sizes) >= SMALLEST_SHOWN or not SMALLEST_SHOWN <= min(sizes) < len(people):
        return False
    return 0 < abs(a.size - b.size).sum() < SMALLEST_SHOWN


def _contains(whole: Tallied, part: Tallied) -> bool:
    """Whether two tables have the same variables, and one has a subset of the other's people."""
    if not (isinstance(whole.truth, Table) and isinstance(part.truth, Table)):
        return False
    alike = all(
        mine.names == theirs.names and set(mine) <= set(theirs)
        for mine, theirs in zip(part.truth.records.axes, whole.truth.records.axes, strict=True)
    )
    if not alike or part.truth.size >= whole.truth.size:
        return False
    return bool((part.tallies <= _moved(whole.tallies, whole.truth, part.truth)).all())


def _hide_remainder(whole: Tallied, part: Tallied, later: Tallied) -> None:
    """Two such tables imply a third, of the other people, which is protected like any table."""
    rest = whole.truth.records - _moved(part.truth.records.to_numpy(), part.truth, whole.truth)
    rows, columns = rest.any(axis=1).to_numpy(), rest.any(axis=0).to_numpy()
    cells = np.zeros(rest.shape, dtype=bool)
    cells[np.ix_(rows, columns)] = hide(
        frequencies(rest.loc[rows, columns], whole.truth.size)
    ).cells
    later.hide(_moved(cells, whole.truth, later.truth))


def _moved(grid: np.ndarray, source: Estimates, target: Estimates) -> np.ndarray:
    """Values in one table's cells, moved to another's."""
    places = np.ix_(*map(positions, source.records.axes, target.records.axes))
    return np.pad(grid, [(0, 1), (0, 1), *[(0, 0)] * (grid.ndim - 2)])[places]


def _hide_revealing(source: Tallied, other: Tallied) -> bool:
    """Hide what in `other` would give back a hidden cell of `source`. Says whether any was new."""
    if not isinstance(source.truth, Table):
        return False
    if _reveals(source, other.size[None]).any():
        other.withhold(f"its records would reveal a hidden cell of {source.exhibit.name}")
        return True
    if isinstance(other.truth, Table):
        found = [_reveals(source, tallies)[places] for tallies, places in other.totals]
        return other.hide(np.any(found, axis=0))
    assert isinstance(other.truth, FittedModel)
    constant = other.truth.records.index.isin(other.truth.intercepts)
    # The events, the other records, and both together.
    terms = np.concatenate([other.tallies, other.tallies.sum(axis=1, keepdims=True)], axis=1)
    found = [_reveals(source, terms[:, side]) for side in range(3)]
    for totals, _ in source.totals:
        # The indicators of one variable are all measured against those whom they leave out.
        family = _among(terms[:, 2], totals) & ~np.r_[True, constant]
        if _reveals(source, terms[0] - terms[family].sum(axis=0)).any():
            found.append(family)
    return other.hide(np.reshape(np.any(found, axis=0), (-1, 1))[1:])


def _reveals(source: Tallied, tallies: np.ndarray) -> np.ndarray:
    """Which tallies are a hidden cell, or add up part of its line without all the hidden ones."""
    found = np.zeros(len(tallies), dtype=bool)
    secrets = [np.empty((0, PARTS))]
    for line, secret in _lines(source):
        secrets.append(line[secret])
        if 2 < len(line) < PARTS:
            fits = np.flatnonzero((tallies <= line.sum(axis=0)).all(axis=1))
            taken = tallies[fits] @ np.linalg.pinv(line) > 0.5
            exact = (taken @ line == tallies[fits]).all(axis=1)
            found[fits] |= exact & taken[:, secret].any(axis=1) & ~taken[:, secret].all(axis=1)
    # A small number is hidden anyway, and its tally can match another's by chance.
    return (found | _among(tallies, np.vstack(secrets))) & (tallies.sum(axis=1) >= SMALLEST_SHOWN)


def _lines(table: Tallied) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The tallies along each row or column that holds a secret, and which they are."""
    counts = table.tallies.sum(axis=2)
    secret = table.hidden.cells & (counts > 0)
    for totals, places in table.totals:
        # Margins are taken to be known, and so is a cell that is all of one.
        secret &= (counts < totals.sum(axis=1)[places]) | (np.bincount(places.flat)[places] == 1)
    for axes in (0, 1, 2), (1, 0, 2):
        lines, marks = table.tallies.transpose(axes), secret.transpose(axes[:2])
        for place in np.flatnonzero(marks.any(axis=1)):
            filled = lines[place].any(axis=1)
            yield lines[place, filled], marks[place, filled]
        # The exception is the margin that covers for a rare row or column.
        sizes = lines.sum(axis=(1, 2))
        rare = sizes < SMALLEST_SHOWN
        covers = np.flatnonzero(table.hidden.cells.transpose(axes[:2]).all(axis=1) & ~rare)
        if 0 < sizes[rare].sum() < SMALLEST_SHOWN and len(covers):
            yield lines[[covers[sizes[covers].argmin()]]].sum(axis=1), np.array([True])


def _among(tallies: np.ndarray, others: np.ndarray) -> np.ndarray:
    known = set(map(tuple, others.tolist()))
    return np.array([tuple(tally) in known for tally in tallies.tolist()], dtype=bool)
