"""Sample equivalence: the sampling fractions with a release's utility, and with its risk."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.scoring.attribution import risk_curve
from replication.scoring.counting import stack
from replication.scoring.models import sampled
from replication.scoring.samples import SMALLEST_SAMPLE, draw, sample_size
from replication.scoring.tables import blocks, table_scores
from replication.scoring.utility import mean_of, utility
from replication.study import Study

UTILITY_FRACTIONS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.25, 0.5, 0.8, 0.95, 0.99)
TOLERANCE = 0.001
"""Fine enough that a separated term is seen to run away, as it is in a release."""
UTILITY_SAMPLES = 10
RISK_FRACTIONS = tuple(np.r_[np.geomspace(0.001, 0.1, 41)[:-1], np.arange(10, 100) / 100].tolist())
SEED = 1991


class Curves(NamedTuple):
    """The mean utility and expected marginal TCAP of the original's samples, by fraction."""

    utility: pd.Series
    risk: pd.Series


def sample_curves(original: pd.DataFrame, study: Study) -> Curves:
    """A release's measure of utility from a coarse simulation, and risk from the closed form."""
    models = [sampled(spec, original, study) for spec in study.models if spec.is_plain]
    tables = list(blocks(stack([original], study.columns)))

    def score(size: int, sample: int) -> float:
        rows = draw(len(original), size, SEED, sample)
        overlap = mean_of(model.overlap(rows, TOLERANCE) for model in models)
        return utility(table_scores(tables, rows), overlap)

    means = pd.Series(np.nan, pd.Index(UTILITY_FRACTIONS, name="fraction"), name="utility")
    for fraction in UTILITY_FRACTIONS:
        if (size := sample_size(len(original), fraction)) >= SMALLEST_SAMPLE:
            means[fraction] = mean_of(score(size, sample) for sample in range(UTILITY_SAMPLES))
    risk = risk_curve(original, study, RISK_FRACTIONS).set_index("fraction").marginal_tcap
    return Curves(means, risk)


def with_equivalence(scores: dict[str, Any], curves: Curves) -> dict[str, Any]:
    """Add `utility_fraction` and `risk_fraction`, and the same in words as `*_equivalent`.

    Off the curve there is no fraction, and the words are "below 0.1%" or "above 99%".
    """
    scores = scores | {"undefined": dict(scores.get("undefined", {}))}
    for name, measure, curve in [
        ("utility", "utility", curves.utility.dropna()),
        ("risk", "marginal_tcap", curves.risk.dropna()),
    ]:
        fraction, words = None, None
        if pd.isna(scores[measure]):
            reason = scores["undefined"].get(measure, "The score itself is undefined.")
        elif len(curve) < 2:
            reason = "The original's samples cannot be scored, so there is no curve to read."
        elif np.isfinite(found := float(fraction_at(curve, scores[measure]))):
            fraction, words = found, percent(found)
        else:
            side, end = ("below", curve.index[0]) if found < 0 else ("above", curve.index[-1])
            words = f"{side} {percent(end)}"
            reason = f"The release is off the curve: {words}."
        for field, value in {f"{name}_fraction": fraction, f"{name}_equivalent": words}.items():
            scores[field] = value
            if value is None:
                scores["undefined"][field] = reason
    return scores


def fraction_at(curve: pd.Series, scores: ArrayLike) -> np.ndarray:
    """The smallest fraction at which a curve reaches each score: -inf below it, inf above it."""
    values, wanted = curve.to_numpy(), np.asarray(scores, dtype=float)
    fractions = curve.index.to_numpy()
    log_odds = np.log(fractions / (1 - fractions))
    upper = np.searchsorted(np.maximum.accumulate(values), wanted).clip(1, len(values) - 1)
    rise = values[upper] - values[upper - 1]
    along = ((wanted - values[upper - 1]) / np.where(rise > 0, rise, np.inf)).clip(0, 1)
    found = 1 / (1 + np.exp(-log_odds[upper - 1] - along * np.diff(log_odds)[upper - 1]))
    return np.select([wanted < values[0], wanted > values.max()], [-np.inf, np.inf], found)


def percent(fraction: float) -> str:
    """To two significant figures: 0.25%, 3.1%, 47%."""
    return f"{float(f'{100 * fraction:.2g}'):g}%"
