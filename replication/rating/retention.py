"""How much of one finding is left in each release, and whether a release invents it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from replication.estimation.combining import pool
from replication.estimation.estimates import Estimates
from replication.rating.disclosure import Hidden, rests_on_hidden
from replication.rating.findings import Finding, Measured
from replication.rating.severity import (
    NOT_ESTIMABLE,
    NOT_TRUE,
    TOO_WEAK,
    Thresholds,
    fates,
    invented,
    null_fate,
)

HIDDEN_SENTENCE = "A finding that rests on a hidden cell."
Combine = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From each release's estimates and variances, those for inference: singly, and last pooled."""


def retentions(
    finding: Finding,
    original: Estimates,
    hidden: Hidden,
    released: Sequence[Estimates],
    thresholds: Thresholds,
    combine: Combine,
) -> Iterator[dict[str, Any]]:
    """A row of the findings table for each release, then one for them pooled by equation 1."""
    contrast = finding.contrast
    truth = contrast.measure(original)
    withheld = rests_on_hidden(finding, original, hidden)
    words = contrast.describe(truth)
    if original.kind in ("index", "means"):
        words["compares"] = original.kind
    measures: dict[int | None, Measured] = {
        release: contrast.measure(each) for release, each in enumerate(released, start=1)
    }
    if len(released) > 1:
        each = np.array(list(measures.values()))
        measures[None] = Measured(*pool(each, np.zeros_like(each)).estimate)
    singles = np.array([(m.contrast, m.variance) for m in measures.values()][: len(released)])
    values, variances = combine(*singles.T)
    made_up = invented(truth.contrast, truth.variance, values, variances, finding.null)
    for place, (release, measured) in enumerate(measures.items()):
        if finding.null:
            retention, fate = np.nan, null_fate(truth.z, measured.contrast, made_up[place])
        else:
            retention = measured.contrast / truth.contrast if truth.contrast else np.nan
            fate = str(fates(retention, truth.z, thresholds))
        always = {
            "sentence": HIDDEN_SENTENCE if withheld else finding.sentence,
            "role": finding.role,
            "provenance": finding.provenance,
            "imputation": "single" if release else "multiple",
            "release": release,
            "fate": fate,
            "hidden": withheld,
            "null": finding.null,
            "invented": bool(made_up[place]),
            "inventable": fate != NOT_ESTIMABLE if finding.null else fate in (TOO_WEAK, NOT_TRUE),
        }
        numbers = {
            "retention": retention,
            "original": truth.contrast,
            "released": measured.contrast,
            "z": truth.z,
            "original_higher": truth.higher,
            "original_lower": truth.lower,
            "released_higher": measured.higher,
            "released_lower": measured.lower,
        }
        yield always if withheld else {**always, **numbers, **words}
