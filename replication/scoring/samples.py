"""The Monte Carlo: samples without replacement, each scored against its population as in 2023."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.scoring.attribution import UNDEFINED_RISK, Attacks, mean_risk, plan_attacks
from replication.scoring.counting import Rows, stack
from replication.scoring.models_2023 import Benchmark, fit_original, model_scores
from replication.scoring.tables import Block, blocks, table_scores
from replication.scoring.utility import utility
from replication.study import Study
from replication.workers import spread

SMALLEST_SAMPLE = 10
TASK_SAMPLES = 50
SAMPLE_TOLERANCE = 0.01
"""A sample's fit stops after a Newton step this short, which leaves its CIO right to 0.001."""
MEASURES = ("utility", "tcap", "marginal_tcap")
DETAILS = (
    *("coverage", "baseline", "roc_one_way", "roc_two_way", "roc_two_way_occupied", "cio_2023"),
    *("terms", "absent_terms", "separated_terms", "unscored_terms", "undefined_attacks"),
)


class Scorer(NamedTuple):
    """A population, coded and counted once for all its samples."""

    tables: list[Block]
    models: list[Benchmark]
    attacks: Attacks | None
    records: int

    def score(self, rows: Rows) -> dict[str, float]:
        scores = table_scores(self.tables, rows) | model_scores(self.models, rows, SAMPLE_TOLERANCE)
        scores["utility"] = utility(scores, scores["cio_2023"])
        if self.attacks is None:
            return scores | UNDEFINED_RISK
        return scores | mean_risk(self.attacks.outcomes(rows), self.attacks.baselines, self.records)


def prepare(population: pd.DataFrame, study: Study) -> Scorer:
    stacked = stack([population], study.columns)
    models = [fit_original(stacked, spec, study) for spec in study.models if spec.is_plain]
    return Scorer(list(blocks(stacked)), models, plan_attacks(stacked, study), len(population))


def score_samples(
    population: pd.DataFrame,
    study: Study,
    fractions: Sequence[float],
    samples: int,
    seed: int | Sequence[int],
) -> pd.DataFrame:
    """A row of scores for each `fraction` and `sample`. Too small a sample has NaN for each.

    A sample depends only on the seed, its size and its number, so not on how work is shared out.
    """
    _check(fractions, samples)
    scorer = prepare(population, study)
    design = pd.MultiIndex.from_product(
        [sorted(set(fractions)), range(samples)], names=["fraction", "sample"]
    ).to_frame(index=False)
    design["records"] = [sample_size(len(population), share) for share in design.fraction]
    wanted = design.loc[design.records >= SMALLEST_SAMPLE, ["records", "sample"]]
    pairs, starts = wanted.to_numpy(), range(0, len(wanted), TASK_SAMPLES)
    parts = [(pairs[start : start + TASK_SAMPLES], seed) for start in starts]
    scores = [row for task in spread(_score_task, scorer, parts) for row in task]
    return design.join(pd.DataFrame(scores, wanted.index, [*MEASURES, *DETAILS], dtype=float))


def sample_size(records: int, fraction: float) -> int:
    """Rounded down, but not by floating-point error: 29% of 100 is 29."""
    return int(records * fraction + 1e-6)


def draw(records: int, size: int, seed: int | Sequence[int], sample: int = 0) -> Rows:
    """One sample. Above half the population it is quicker to draw, and count, those left out."""
    random = np.random.default_rng([*np.atleast_1d(seed), size, sample])
    fewer = min(size, records - size)
    return Rows(random.choice(records, fewer, replace=False, shuffle=False), fewer < size)


def take(
    population: pd.DataFrame, size: int, seed: int | Sequence[int], sample: int = 0
) -> pd.DataFrame:
    """The records of the sample that `draw` gives."""
    rows = draw(len(population), size, seed, sample)
    chosen = np.isin(np.arange(len(population)), rows.positions, invert=rows.left_out)
    return population[chosen].reset_index(drop=True)


def source_samples(
    population: pd.DataFrame, fractions: Sequence[float], seed: int, repeat: int = 0
) -> dict[str, pd.DataFrame]:
    """A sample to synthesise from at each fraction, named like `from_1pct`, unless too small."""
    _check(fractions, 1)
    sizes = {f"from_{100 * f:g}pct": sample_size(len(population), f) for f in sorted(fractions)}
    return {
        name: take(population, size, [seed, 1], repeat)
        for name, size in sizes.items()
        if size >= SMALLEST_SAMPLE
    }


def summarise(scores: Mapping[str, pd.DataFrame], method: str | None = None) -> pd.DataFrame:
    """A row per population and fraction: means, SDs, and errors from the mean of "original".

    Each of the original's own samples is compared with the mean of the others, which gives the
    error that sampling alone would cause. The `method` defaults to each population's name.
    """
    rows = []
    for name, own in scores.items():
        rows.append(_summary(own, scores["original"]))
        rows[-1].insert(0, "population", name)
        rows[-1].insert(1, "method", method or name)
    return pd.concat(rows, ignore_index=True)


def _summary(scores: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
    by_fraction = scores.groupby("fraction")
    summary = by_fraction.agg(records=("records", "first"), samples=("utility", "count"))
    summary["undefined_samples"] = summary.samples - by_fraction.tcap.count()
    for measure in MEASURES:
        reference = original.groupby("fraction")[measure]
        errors = scores[measure] - scores.fraction.map(reference.mean())
        if scores is original:
            count = scores.fraction.map(reference.count())
            errors *= count / (count - 1).where(count > 1)
        summary[measure] = by_fraction[measure].mean()
        summary[f"{measure}_sd"] = by_fraction[measure].std()
        summary[f"{measure}_mae"] = errors.abs().groupby(scores.fraction).mean()
        summary[f"{measure}_mae_sd"] = errors.abs().groupby(scores.fraction).std()
        summary[f"{measure}_bias"] = errors.groupby(scores.fraction).mean().round(12) + 0.0
        variance = by_fraction[measure].sem() ** 2 + reference.sem() ** 2
        summary[f"{measure}_bias_se"] = np.nan if scores is original else np.sqrt(variance)
    # The result files' `cio` is the 2023 measure, as their `utility` is.
    details = by_fraction[list(DETAILS)].mean().rename(columns={"cio_2023": "cio"})
    return summary.join(details).reset_index()


def _check(fractions: Sequence[float], samples: int) -> None:
    if samples < 1 or len(fractions) == 0 or not all(0 < share <= 1 for share in fractions):
        raise InputError("Give at least one sample, and fractions above 0 and at most 1.")


def _score_task(
    scorer: Scorer, wanted: np.ndarray, seed: int | Sequence[int]
) -> list[dict[str, float]]:
    return [scorer.score(draw(scorer.records, size, seed, sample)) for size, sample in wanted]
