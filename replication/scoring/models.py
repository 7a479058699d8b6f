"""The interval overlap of a study's models, fitted and scored as `rate` does it."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.estimation.combining import pool
from replication.estimation.design import Design
from replication.estimation.overlap import interval_overlap
from replication.estimation.study_formulas import model_of
from replication.estimation.study_models import formula_of
from replication.scoring.counting import Rows
from replication.study import Study
from replication.study.analyses import ModelSpec


class Sampled(NamedTuple):
    """The original's fit of a model, laid out so that its samples are quick to fit."""

    design: Design
    columns: np.ndarray
    start: np.ndarray
    values: np.ndarray
    variances: np.ndarray

    def overlap(self, rows: Rows, stop: float) -> float:
        """A sample's `cio_unadjusted`."""
        fit = self.design.fit(self.design.counted(*rows), self.start, stop)
        values, covariance = self.design.coefficients(fit, self.columns)
        return _overlap(self.values, self.variances, values, np.diag(covariance))


def sampled(spec: ModelSpec, original: pd.DataFrame, study: Study) -> Sampled:
    formula = formula_of(spec, original, study)
    design = formula.design(original)
    fit, columns = design.fit(design.patterns), formula.columns(design)
    values, covariance = design.coefficients(fit, columns)
    # Estimates that have run off are a poor start for any other fit.
    start = fit.estimates * (np.abs(fit.errors[np.isfinite(fit.errors)]) < 10).all()
    return Sampled(design, columns, start, values, np.diag(covariance))


def score_model(
    spec: ModelSpec, original: pd.DataFrame, release: pd.DataFrame, study: Study
) -> dict[str, Any]:
    """One entry of `models`. `cio` allows for the variance that synthesis adds."""
    formula = model_of(spec, original, study)
    truth, released = formula(original), formula(release)
    entry: dict[str, Any] = {"name": spec.name, "cio": None, "cio_unadjusted": None}
    if not truth.scored.any():
        reason = f"The original cannot estimate it: {_commonest(truth.reasons)}."
        return entry | {"lost": None, "undefined": dict.fromkeys(["cio", "cio_unadjusted"], reason)}
    values, variances = released.on_grid_of(truth)
    raab = pool(values[None], variances[None], len(release) / len(original)).raab
    for name, variance in {"cio": raab, "cio_unadjusted": variances}.items():
        entry[name] = _overlap(*truth.on_grid_of(truth), values, variance)
    problems, lost = released.problems(truth), None
    if problems:
        lost = (
            f"The release cannot estimate {len(problems)} of the {truth.scored.sum()} "
            f"coefficients ({_commonest(problems)})."
        )
    return entry | {"lost": lost, "undefined": {}}


def _overlap(
    truth: np.ndarray, truth_variances: np.ndarray, values: np.ndarray, variances: np.ndarray
) -> float:
    """The mean over the coefficients that the original estimates."""
    overlaps = interval_overlap(truth, np.sqrt(truth_variances), values, np.sqrt(variances))
    return np.nan if np.isnan(truth).all() else float(overlaps[~np.isnan(truth)].mean())


def _commonest(reasons: Mapping[Hashable, str]) -> str:
    return Counter(reasons.values()).most_common(1)[0][0]
