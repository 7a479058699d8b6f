"""How much of one finding is left in each release."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from replication.estimation.combining import pool
from replication.estimation.estimates import Estimates
from replication.rating.disclosure import Hidden, rests_on_hidden
from replication.rating.findings import Finding, Measured
from replication.rating.severity import Thresholds, fates

HIDDEN_SENTENCE = "A finding that rests on a hidden cell."


def retentions(
    finding: Finding,
    original: Estimates,
    hidden: Hidden,
    released: Sequence[Estimates],
    thresholds: Thresholds,
) -> Iterator[dict[str, Any]]:
    """A row of the findings table for each release, then one for them pooled by equation 1."""
    contrast = finding.contrast
    truth = contrast.measure(original)
    withheld = rests_on_hidden(finding, original, hidden)
    words = contrast.describe(truth) | ({"compares": "index"} if original.kind == "index" else {})
    measures: dict[int | None, Measured] = {
        release: contrast.measure(each) for release, each in enumerate(released, start=1)
    }
    if len(released) > 1:
        each = np.array(list(measures.values()))
        measures[None] = Measured(*pool(each, np.zeros_like(each)).estimate)
    for release, measured in measures.items():
        retention = measured.contrast / truth.contrast if truth.contrast else np.nan
        always = {
            "sentence": HIDDEN_SENTENCE if withheld else finding.sentence,
            "role": finding.role,
            "provenance": finding.provenance,
            "imputation": "single" if release else "multiple",
            "release": release,
            "fate": str(fates(retention, truth.z, thresholds)),
            "hidden": withheld,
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
