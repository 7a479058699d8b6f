"""The 2023 paper's measures of utility and risk, for releases and for samples.

`score` is the public call. Chapters, whose frames are already in shape, use `score_release`,
the quicker `score_risk`, and `with_equivalence(scores, sample_curves(original, study))`.
`score_samples` and `summarise` are the Monte Carlo, and `risk_curve` is its closed form.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from replication.cache import cached, code_key, key
from replication.reading.files import Data
from replication.reading.people import read_labelled
from replication.reading.releases import read_releases
from replication.reading.study import Study
from replication.scoring.attribution import risk_curve
from replication.scoring.equivalence import sample_curves, with_equivalence
from replication.scoring.release import score_release, score_risk
from replication.scoring.samples import score_samples, summarise

__all__ = [
    "risk_curve",
    "sample_curves",
    "score",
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
    The original's sample curves, which hold no records, are kept in the user's cache folder.
    """
    people, study = read_labelled(original, study)
    frames = read_releases(releases, people, study)
    scores = [score_release(people, frame, study) for frame in frames]
    stamp = key(people, study, code_key("reading", "estimation", "scoring"))
    folder = user_cache_path("replication")
    curves = cached(folder, "sample-curves", stamp, lambda: sample_curves(people, study))
    return [with_equivalence(release, curves) for release in scores]
