"""Ratings and scores, gathered over exhibits."""

import pandas as pd

from replication.rating.severity import NOT_RATED, RATINGS, SEVERITY, mean_severity

SCORES = {"roe": "ROE", "cio_raab": "CIO", "cio_reiter": "CIO, Reiter"}


def scorecard(ratings: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The mean rating and scores for each value of `by`, from single and from pooled releases."""
    means = {title: (score, "mean") for score, title in SCORES.items()}
    halves = {
        word: ratings[ratings.imputation == imputation]
        .groupby(by)
        .agg(Rating=("severity", mean_severity), **means)
        .astype({"Rating": SEVERITY})
        for imputation, word in {"single": "Single", "multiple": "Pooled"}.items()
    }
    table = pd.concat(halves, axis=1).reindex(ratings.set_index(by).index.unique())
    return table.dropna(axis=1, how="all").rename_axis([name.capitalize() for name in by])


def severity_tally(ratings: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each method and imputation, how many values of `by` have each mean rating."""
    means = ratings.groupby(["method", "imputation", by], sort=False).severity.agg(mean_severity)
    each = pd.get_dummies(means.astype(SEVERITY))
    tally = each.groupby(["method", "imputation"], sort=False).sum()
    return tally[[*RATINGS, NOT_RATED] if tally[NOT_RATED].any() else [*RATINGS]]
