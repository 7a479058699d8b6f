"""What makes a record impossible: a study's rules and computed values, and its original's gaps."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from replication.reading.levels import encode
from replication.reading.quantities import decimals
from replication.study import POOLED, SMALLEST_SHOWN, Study
from replication.study.expressions import expression

DOZENS = 24
"""A pair of categories is impossible if nobody has it, where independence would give this many."""
PAIRS = "A pair of categories that the original never has"


class Relations:
    """A relation says nothing of a record that has no answer for one of its variables."""

    def __init__(self, original: pd.DataFrame, study: Study) -> None:
        self.original, self.study = original, study
        self.places = {name: decimals(original[name].dropna().unique()) for name in study.computed}

    def broken(self, people: pd.DataFrame) -> dict[str, np.ndarray]:
        """For each rule and computed value, which records break it."""
        found = {rule: self.breaking(rule, people) for rule in self.study.rules}
        for name, text in self.study.computed.items():
            (value, known), given = self.evaluate(text, people), self.values(people, name)
            slack = 0.5 * 10.0 ** -self.places[name] + 1e-6 * abs(value)
            found[f"{name} = {text}"] = known & (abs(given - value) > slack)
        return found

    def impossible(self, people: pd.DataFrame) -> dict[str, np.ndarray]:
        """Those, with the derived variables and the pairs of categories."""
        found = self.broken(people)
        for name, parent in self.study.derived.items():
            ours, theirs = (
                pd.DataFrame({n: self.values(frame, n) for n in (parent, name)})
                for frame in (self.original, people)
            )
            right = theirs[parent].map(ours.groupby(parent)[name].first())
            wrong = right.notna() & theirs[name].notna() & (right != theirs[name])
            found[f"{name} follows {parent}"] = wrong.to_numpy()
        return found | {PAIRS: self.clashes(people) >= 0}

    def breaking(self, rule: str, people: pd.DataFrame) -> np.ndarray:
        holds, known = self.evaluate(rule, people)
        return known & ~holds

    def evaluate(self, text: str, people: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """An expression's value, and the records for which it has one."""
        values = {name: self.values(people, name) for name in expression(text).names}
        known = np.all([pd.notna(column) for column in values.values()], axis=0)
        found = expression(text)({name: column[known] for name, column in values.items()})
        result = np.zeros(len(people), bool if expression(text).is_condition else float)
        result[known] = found
        return result, known & np.isfinite(result)

    def values(self, people: pd.DataFrame, name: str) -> np.ndarray:
        """Numbers or codes. A missing code, or a category that the original lacks, is NaN."""
        missing = self.study.missing.get(name, ())
        if name in self.study.numeric:
            numbers = people[name].to_numpy()
            codes = [code for code in missing if not isinstance(code, str)]
            return np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers
        places, levels = encode(people[name])
        answers = levels.isin(self.original[name].cat.categories) & ~levels.isin([*missing, POOLED])
        return levels.astype(object).where(answers).infer_objects().to_numpy()[places]

    def clashes(self, people: pd.DataFrame) -> np.ndarray:
        """For a record with an impossible pair, the number of its rarer category. Otherwise -1."""
        found, bits = np.full(len(people), -1), self.bits(people)
        for rarer, others in self._gaps.items():
            both = bits[rarer] & np.bitwise_or.reduce(bits[others])
            if both.any():
                found[unpacked(both, len(people))] = rarer
        return found

    def bits(self, people: pd.DataFrame) -> np.ndarray:
        """A row for each of the original's common categories, with a bit for each record."""
        rows = np.zeros((len(self._categories), -(-len(people) // 64) * 8), np.uint8)
        for name, common in self._categories.groupby("name"):
            column = people[name].array
            places = column.categories.get_indexer(common.code)
            for row, place in zip(common.index, places.tolist(), strict=True):
                if place >= 0:
                    packed = np.packbits(column.codes == place)
                    rows[row, : len(packed)] = packed
        return rows.view(np.uint64)

    def inputs(self, names: Iterable[str]) -> list[str]:
        """These variables, with each computed one replaced by those that it comes from."""
        computed = self.study.computed
        each = [self.inputs(expression(computed[n]).names) if n in computed else [n] for n in names]
        return list(dict.fromkeys(name for group in each for name in group))

    @cached_property
    def exceptions(self) -> dict[str, tuple[bool, bool]]:
        """Whether a computed value is often blank beside its inputs, and often there without."""
        found = {}
        for name, text in self.study.computed.items():
            known = self.evaluate(text, self.original)[1]
            given = pd.notna(self.values(self.original, name))
            counts = (known & ~given).sum(), (given & ~known).sum()
            found[name] = counts[0] >= SMALLEST_SHOWN, counts[1] >= SMALLEST_SHOWN
        return found

    @cached_property
    def _categories(self) -> pd.DataFrame:
        """Those common enough to be in an impossible pair, the rarest first."""
        rows = [
            (name, code, count)
            for name in self.study.variables
            if name not in self.study.numeric
            for code, count in self.original[name].value_counts(sort=False).items()
            if count >= DOZENS
        ]
        table = pd.DataFrame(rows, columns=["name", "code", "records"], dtype=object)
        return table.sort_values("records", kind="stable", ignore_index=True)

    @cached_property
    def _gaps(self) -> dict[int, np.ndarray]:
        bits = self.bits(self.original)
        gaps: dict[int, np.ndarray] = {}
        counts, names = self._categories.records.to_numpy(int), self._categories.name.factorize()[0]
        for row in range(len(bits)):
            expected = counts[row] * counts / len(self.original)
            others = row + np.flatnonzero(((expected >= DOZENS) & (names != names[row]))[row:])
            for words in (64, None):  # Most pairs are found among the first few thousand records.
                others = others[~(bits[others, :words] & bits[row, :words]).any(axis=1)]
            gaps |= {row: others} if len(others) else {}
        return gaps


def unpacked(bits: np.ndarray, records: int) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), count=records).view(bool)
