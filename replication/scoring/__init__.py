"""The 2023 paper's measures of utility and risk, for releases and for samples.

`score` is the public call. Chapters, whose frames are already in shape, use `score_release`,
the quicker `score_risk`, `score_copying`, and
`with_equivalence(scores, sample_curves(original, study))`.
`score_samples` and `summarise` are the Monte Carlo, and `risk_curve` is its closed form.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from replication.cache import cached, code_key, key
from replication.reading.files import Data
from replication.reading.people import read_labelled
from replication.reading.releases import read_releases, unknown_shares
from replication.scoring.attribution import risk_curve
from replication.scoring.copying import cart_copies, score_copying
from replication.scoring.equivalence import sample_curves, with_equivalence
from replication.scoring.release import joined, score_release, score_risk
from replication.scoring.samples import score_samples, summarise
from replication.study import Study

__all__ = [
    "cart_copies",
    "risk_curve",
    "sample_curves",
    "score",
    "score_copying",
    "score_release",
    "score_risk",
    "score_samples",
    "summarise",
    "with_equivalence",
]


def score(
    original: Data, releases: Data | Iterable[Data], study: str | Path | Study
) -> list[dict[str, Any]]:
    """Score each release, a file or a frame, against the original.

    Each result is ready for JSON. An undefined score is None, with its reason under `undefined`.
    The original's sample curves and `cart`'s counts of copies, which hold no records, are kept in
    the user's cache folder.
    """
    people, study = read_labelled(original, study)
    frames = read_releases(releases, people, study)
    stamp = key(people, study, code_key("scoring"))
    folder = user_cache_path("replication")
    curves = cached(folder, "sample-curves", stamp, partial(sample_curves, people, study))
    by_cart = {
        rows: cached(
            folder, f"cart-copies-{rows}", stamp, partial(cart_copies, people, study, rows)
        )
        for rows in set(map(len, frames))
    }

    def scored(frame: pd.DataFrame) -> dict[str, Any]:
        copying = score_copying(people, frame, study, by_cart[len(frame)])
        scores = with_equivalence(joined(score_release(people, frame, study), copying), curves)
        return scores | {"unknown_shares": unknown_shares(frame, people)}

    return [scored(frame) for frame in frames]
