"""Risk against a holdout: real people who could have been in the original, but were not.

A release that has learnt only the population tells as much about them as about its own people.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numba import njit

from replication.errors import InputError
from replication.estimation.combinations import combine
from replication.scoring.attribution import plan_attacks
from replication.scoring.copying import BANDS, FINE_BANDS, SEED, STANDARD_ERRORS
from replication.scoring.counting import Rows, Stack, stack
from replication.scoring.rounding import Rounded, at_nearest, between_steps, in_bands, roundings
from replication.scoring.tables import blocks
from replication.scoring.utility import explained
from replication.study import SMALLEST_SHOWN, Study

FEWEST_RECORDS = 200
TABLE_PROBES, RECORD_PROBES = 20_000, 2_500
"""The most people from each file who are put to each test."""
NO_CLAIMS = (
    f"The study has no attack that makes a claim about {SMALLEST_SHOWN} people in both the "
    "original and the holdout."
)


def score_holdout(
    original: pd.DataFrame,
    holdout: pd.DataFrame,
    release: pd.DataFrame,
    study: Study,
    reference: pd.DataFrame | None = None,
) -> dict[str, Any]:
    """`tcap_excess`, and `membership_auc` with its two tests and its standard error.

    `reference` is what the intruder knows of the population. By default it is half the holdout.
    """
    between = between_steps(original, release, study)
    rounded = roundings(release, between, study.keys + study.targets)
    excess = np.fmax.reduce([_tcap_excess([original, holdout, r], study) for r in rounded])

    # Files are often sorted, and only their first records are used.
    members, others = (frame.sample(frac=1, random_state=SEED) for frame in (original, holdout))
    if reference is None:
        others, reference = others[::2], others[1::2]
    frames = [members[:TABLE_PROBES], others[:TABLE_PROBES], reference, release]
    rows = _rows(frames)
    tests = [(_by_tables(v, *rows), _by_record(v, *rows)) for v in _views(frames, between, study)]
    tables, record = np.max(tests, axis=0)
    inside, outside = (min(len(frame), RECORD_PROBES) for frame in (members, others))
    scores = {
        "tcap_excess": excess,
        "membership_auc": max(tables, record),
        "membership_auc_tables": tables,
        "membership_auc_record": record,
        "membership_auc_error": np.sqrt((inside + outside + 1) / (12 * inside * outside)),
    }
    return explained(scores, NO_CLAIMS)


def check_holdout(
    original: pd.DataFrame, holdout: pd.DataFrame, releases: Sequence[pd.DataFrame], study: Study
) -> None:
    """Refuse a holdout that would make any release look safe."""
    if len(holdout) < FEWEST_RECORDS:
        raise InputError(
            f"The holdout needs at least {FEWEST_RECORDS} records, or chance would swamp the tests."
        )
    frames = [original, holdout, *releases]
    records = combine(stack(frames, study.variables).columns.values())
    own, held, *released = (
        np.bincount(records.codes[rows], minlength=records.levels) for rows in _rows(frames)
    )
    # An outsider has a double in the original as often as one of its own people has.
    found, chance = held[own > 0].sum() / len(holdout), own[own > 1].sum() / len(original)
    mean = (found + chance) / 2
    error = np.sqrt(mean * (1 - mean) * (1 / len(holdout) + 2 / len(original)))
    if np.array_equal(held, own) or found > chance + STANDARD_ERRORS * error:
        raise InputError(
            "The holdout has more of the original's records than chance would give it. "
            "It must hold only people who are not in the original."
        )
    if any(np.array_equal(held, each) for each in released):
        raise InputError("The holdout has the same records as a release. Give real people.")


def _rows(frames: Sequence[pd.DataFrame]) -> list[np.ndarray]:
    ends = np.cumsum([len(frame) for frame in frames])
    return np.split(np.arange(ends[-1]), ends[:-1])


def _tcap_excess(frames: Sequence[pd.DataFrame], study: Study) -> float:
    if not study.keys or not study.targets:
        return np.nan
    attacks = plan_attacks(stack(frames, list(dict.fromkeys(study.keys + study.targets))), study)
    assert attacks is not None
    _, holdout, release = map(Rows, _rows(frames))
    held = attacks.cells.tally(holdout)
    on_holdout = attacks._replace(
        cells=attacks.cells._replace(original=held), class_size=held[attacks.class_of]
    )
    right, claims = np.stack([attacks.outcomes(release), on_holdout.outcomes(release)], axis=1)
    counted = claims.min(axis=0) >= SMALLEST_SHOWN
    inside, outside = right[:, counted] / claims[:, counted]
    return (inside - outside).mean() if counted.any() else np.nan


def _views(
    frames: Sequence[pd.DataFrame], between: dict[str, Rounded], study: Study
) -> Iterator[Stack]:
    """Numbers at real values and then, since noise would hide a copy, in bands.

    Members and outsiders set the values and the bands together, so that neither is favoured.
    """
    real = {name: pd.concat([frame[name] for frame in frames[:-1]]) for name in study.numeric}
    fine = [name for name in real if real[name].nunique() > FINE_BANDS]
    for rounded in roundings(frames[-1], between, [name for name in real if name not in fine]):
        release = rounded.assign(**{n: at_nearest(rounded[n], real[n], study) for n in real})
        yield stack([*frames[:-1], release], study.variables)
    if fine:
        banded = [
            frame.assign(**{name: in_bands(frame[name], real[name], study, BANDS) for name in fine})
            for frame in frames
        ]
        yield stack(banded, study.variables)


def _by_tables(
    stacked: Stack,
    members: np.ndarray,
    others: np.ndarray,
    reference: np.ndarray,
    release: np.ndarray,
) -> float:
    """A member's cells are fuller in the release than the population would suggest."""
    evidence = np.zeros(len(members) + len(others))
    for cells, _, two_way in blocks(stacked):
        expected = cells.tally(Rows(reference)) * (len(release) / len(reference))
        surplus = np.log((cells.tally(Rows(release)) + 1) / (expected + 1))
        codes = cells.codes[:, : len(evidence)].astype(np.intp)
        for start, first, second, width in cells.layout[two_way | (len(stacked.columns) == 1)]:
            evidence += surplus[start + codes[first] * width + codes[second]]
    return _auc(evidence, len(members))


def _by_record(
    stacked: Stack,
    members: np.ndarray,
    others: np.ndarray,
    reference: np.ndarray,
    release: np.ndarray,
) -> float:
    """A member is nearer to some released record than to any of as many real ones."""
    codes = np.stack([column.codes for column in stacked.columns.values()])
    probes = codes.take(np.r_[members[:RECORD_PROBES], others[:RECORD_PROBES]], axis=1)
    real, released = (_nearest(probes, codes, r) for r in (reference[: len(release)], release))
    return _auc(real - released, min(len(members), RECORD_PROBES))


def _auc(evidence: np.ndarray, members: int) -> float:
    """The chance that a member, one of those who come first, outranks an outsider."""
    ranks = pd.Series(evidence).rank()
    return (ranks[:members].mean() - (members + 1) / 2) / (len(evidence) - members)


@njit(cache=True, nogil=True)
def _nearest(probes: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The fewest variables in which each probe differs from any of these records."""
    fewest = np.full(probes.shape[1], len(codes), np.int16)
    differences = np.empty_like(fewest)
    for row in rows:
        differences[:] = 0
        for variable in range(len(codes)):
            value, values = codes[variable, row], probes[variable]
            for probe in range(len(fewest)):
                differences[probe] += values[probe] != value
        for probe in range(len(fewest)):
            fewest[probe] = min(fewest[probe], differences[probe])
    return fewest
