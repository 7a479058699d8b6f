"""What `replication score` prints for a reader at a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

MEASURES = {
    "utility": "Utility (1 is the original)",
    "roc_one_way": "  one-way ratio of counts",
    "roc_two_way": "  two-way ratio of counts",
    "cio": "  regression interval overlap",
    "pmse_ratio": "pMSE over its null value",
    "tcap": "TCAP (share of inferences right)",
    "baseline": "  baseline",
    "marginal_tcap": "  marginal TCAP",
    "coverage": "  coverage",
    "replicated_uniques": "Replicated uniques",
    "copied_uniques": "Unique records copied",
}


def score_report(scores: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    return "\n\n".join(_release(one, name) for one, name in zip(scores, names, strict=True))


def _release(scores: Mapping[str, Any], name: str) -> str:
    lines = [name]
    for measure, words in MEASURES.items():
        value = scores[measure]
        shown = f"undefined. {scores['undefined'][measure]}" if value is None else f"{value:.3f}"
        lines.append(f"  {words:<34}{shown}")
    for kind in ("utility", "risk"):
        if size := scores[f"{kind}_equivalent"]:
            lines.append(f"  {f'A sample with this {kind}':<34}{size}")
    for attack in scores["attacks"]:
        outcome = (
            f"undefined. {attack['undefined']['tcap']}"
            if attack["tcap"] is None
            else f"{attack['tcap_numerator']:,} right of {attack['tcap_denominator']:,}"
        )
        lines.append(f"  {attack['target']} from {len(attack['keys'])} keys: {outcome}")
    return "\n".join(lines)
