"""The 2023 paper's measures of utility and risk, for releases and for samples.

`score` is the public call. Chapters, whose frames are already in shape, use `score_in_full`,
or the quicker `score_release` and `score_risk`.
`score_samples` and `summarise` are the Monte Carlo, and `risk_curve` is its closed form.
Methods are compared by `score_row`, on the parts of a population that `split` gives.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from replication.cache import cached, code_key, key
from replication.reading.files import Data
from replication.reading.people import read_labelled
from replication.reading.relations import Relations
from replication.reading.releases import read_holdout, read_releases, unknown_shares
from replication.scoring.attribution import risk_curve
from replication.scoring.copying import Copies, cart_copies, score_copying
from replication.scoring.equivalence import (
    RISK_FRACTIONS,
    Curves,
    percent,
    sample_curves,
    with_equivalence,
)
from replication.scoring.holdout import check_holdout, score_holdout
from replication.scoring.release import joined, score_release, score_risk
from replication.scoring.samples import score_samples, summarise
from replication.scoring.splits import score_row, split
from replication.study import Study

__all__ = [
    "cart_copies",
    "risk_curve",
    "sample_curves",
    "score",
    "score_copying",
    "score_in_full",
    "score_release",
    "score_risk",
    "score_row",
    "score_samples",
    "split",
    "summarise",
    "with_equivalence",
]

DISGUISED = "The release is called out, and both measures of risk can miss a disguised copy."


def score(
    original: Data,
    releases: Data | Iterable[Data],
    study: str | Path | Study,
    holdout: Data | None = None,
) -> list[dict[str, Any]]:
    """Score each release, a file or a frame, against the original.

    A `holdout`, of real people who are not in the original, adds the tests of membership.
    Each result is ready for JSON. An undefined score is None, with its reason under `undefined`.
    The original's sample curves and `cart`'s counts of copies, which hold no records, are kept in
    the user's cache folder.
    """
    people, study = read_labelled(original, study)
    frames = read_releases(releases, people, study)
    others = None if holdout is None else read_holdout(holdout, people, study)
    if others is not None:
        check_holdout(people, others, frames, study)
    stamp = key(people, study, code_key("scoring"))
    folder = user_cache_path("replication")
    curves = cached(folder, "sample-curves", stamp, partial(sample_curves, people, study))

    def by_cart(rows: int) -> Copies:
        draw = partial(cart_copies, people, study, rows)
        return cached(folder, f"cart-copies-{rows}", stamp, draw)

    def scorer(people: pd.DataFrame, frame: pd.DataFrame, study: Study) -> dict[str, Any]:
        scores = score_release(people, frame, study)
        if others is None:
            return scores
        return joined(scores, score_holdout(people, others, frame, study))

    return [score_in_full(people, f, study, curves, by_cart(len(f)), scorer) for f in frames]


def score_in_full(
    original: pd.DataFrame,
    release: pd.DataFrame,
    study: Study,
    curves: Curves,
    by_cart: Copies,
    scorer: Callable[..., dict[str, Any]] = score_release,
) -> dict[str, Any]:
    """One result of `score`. A caller that caches `score_release` gives that as `scorer`."""
    copying = score_copying(original, release, study, by_cart)
    scores = with_equivalence(joined(scorer(original, release, study), copying), curves)
    impossible = Relations(original, study).impossible(release)
    return joined(scores, sample_risk(scores)) | {
        "unknown_shares": unknown_shares(release, original),
        "impossible_records": float(np.any([*impossible.values()], axis=0).mean()),
        "impossible": {text: float(wrong.mean()) for text, wrong in impossible.items()},
    }


def sample_risk(scores: dict[str, Any]) -> dict[str, Any]:
    """The sample that is as risky, by TCAP, copies or membership, whichever gives the largest.

    A sample holds its own fraction of the unique records, and raises an AUC by at most half that
    fraction. Off the curve, TCAP counts as the end that it passed.
    """
    fields, words = ("sample_risk_fraction", "sample_risk"), scores["risk_equivalent"]
    if scores["called_out"] or not words:
        reason = DISGUISED if scores["called_out"] else scores["undefined"]["risk_equivalent"]
        return dict.fromkeys(fields) | {"undefined": dict.fromkeys(fields, reason)}
    fraction = scores["risk_fraction"] or RISK_FRACTIONS[0 if words.startswith("below") else -1]
    if (copied := scores["copied_uniques"] or 0) >= fraction:
        fraction, words = copied, f"{percent(copied)} (by the unique records copied)"
    least_auc = scores.get("membership_auc", 0) - 2 * scores.get("membership_auc_error", 0)
    if (told := 2 * least_auc - 1) > fraction:
        fraction, words = told, f"{percent(told)} (by the test of membership)"
    return {"sample_risk_fraction": fraction, "sample_risk": words, "undefined": {}}
