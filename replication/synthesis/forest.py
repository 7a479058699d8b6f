"""A second synthesiser: a scikit-learn random forest for each variable."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.study import Study
from replication.synthesis.columns import Column, to_codes, to_people
from replication.synthesis.draws import in_batches, stream
from replication.workers import spread


@dataclass(frozen=True)
class Forest:
    """Each synthetic record picks a tree, then a donor from the leaf that it reaches."""

    trees: int = 10
    min_leaf: int = 5

    def __call__(
        self, original: pd.DataFrame, study: Study, m: int, rows: int, seed: int
    ) -> Iterator[pd.DataFrame]:
        coded = to_codes(original, study, study.variables)
        fitted = spread(_fit, coded, [(step, self, seed) for step in range(len(coded[1]))])
        return in_batches(_draw, (fitted, coded[1], original.dtypes, rows, seed), m)


class Fitted(NamedTuple):
    ranks: list[np.ndarray]
    members: list[tuple[Any, np.ndarray, np.ndarray]]
    """For each tree: the estimator, the donors in order of leaf, and where each leaf starts."""


def _fit(
    coded: tuple[np.ndarray, tuple[Column, ...]], step: int, settings: Forest, seed: int
) -> Fitted:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    codes, columns = coded
    column = columns[step]
    codes = codes[: step + 1, codes[step - 1] == 0] if column.gated else codes[: step + 1]
    target = codes[step]
    ranks = [_ranks(codes[j], columns[j], target, column) for j in range(step)]
    predictors = _predictors(codes, ranks)
    forest = (RandomForestRegressor if column.numeric else RandomForestClassifier)(
        settings.trees,
        min_samples_leaf=settings.min_leaf,
        max_features="sqrt",
        random_state=stream(seed, "bagging", step).integers(2**32),
        n_jobs=1,
    ).fit(predictors, column.values[target] if column.numeric else target)
    members = []
    for tree in forest.estimators_:
        leaves = tree.apply(predictors)
        starts = np.append(0, np.bincount(leaves).cumsum())
        members.append((tree, target[np.argsort(leaves, kind="stable")], starts))
    return Fitted(ranks, members)


def _ranks(codes: np.ndarray, predictor: Column, target: np.ndarray, column: Column) -> np.ndarray:
    """scikit-learn cuts only numbers, so order a predictor's categories by the target, once."""
    count = len(predictor.values)
    if predictor.numeric:
        return predictor.values
    sizes = np.maximum(np.bincount(codes, minlength=count), 1)
    if column.numeric:
        return np.bincount(codes, column.values[target], count) / sizes
    classes = len(column.values)
    table = np.bincount(codes.astype(int) * classes + target, minlength=count * classes)
    shares = table.reshape(count, classes) / sizes[:, None]
    shares -= np.bincount(target, minlength=classes) / len(target)
    return shares @ np.linalg.svd(shares * np.sqrt(sizes)[:, None], full_matrices=False)[2][0]


def _predictors(codes: np.ndarray, ranks: list[np.ndarray]) -> np.ndarray:
    columns = [rank[column] for rank, column in zip(ranks, codes, strict=False)]
    return np.array(columns or [np.zeros(codes.shape[1])], dtype=np.float32).T


def _draw(
    shared: tuple[list[Fitted], tuple[Column, ...], pd.Series, int, int], draw: int
) -> pd.DataFrame:
    fitted, columns, dtypes, rows, seed = shared
    rng = stream(seed, "forest", draw)
    codes = np.zeros((len(columns), rows), np.uint16)
    for step, (ranks, members) in enumerate(fitted):
        predictors, picks = _predictors(codes, ranks), rng.integers(len(members), size=rows)
        if columns[step].gated:
            picks[codes[step - 1] != 0] = -1
        for number, (tree, donors, starts) in enumerate(members):
            if (chosen := picks == number).any():
                leaves = tree.apply(predictors[chosen])
                codes[step, chosen] = donors[rng.integers(starts[leaves], starts[leaves + 1])]
    return to_people(codes, columns, dtypes, rng)
