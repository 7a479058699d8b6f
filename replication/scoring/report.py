"""What `replication score` prints for a reader at a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from replication.scoring.equivalence import RISK_FRACTIONS, percent

UTILITY = {
    "utility": "Utility (1 is the original)",
    "roc_one_way": "  one-way ratio of counts",
    "roc_two_way": "  two-way ratio of counts",
    "cio": "  regression interval overlap",
}
AFTER_MODELS = {
    "cio_2023": "  overlap as in the 2023 paper",
    "pmse_ratio": "pMSE over its null value",
    "tcap": "TCAP (share of inferences right)",
    "baseline": "  baseline",
    "marginal_tcap": "  marginal TCAP",
    "coverage": "  coverage",
}
DISCLOSURE = {
    "disco": "DiSCO (share rightly disclosed)",
    "dorig": "  in the original (Dorig)",
    "repu": "repU (unique on the keys in both)",
    "replicated_uniques": "Replicated uniques",
    "copied_uniques": "Unique records copied",
    "near_copies": "Near copies of unique records",
    "near_copies_by_cart": "  by CART",
}


def score_report(scores: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    return "\n\n".join(_release(one, name) for one, name in zip(scores, names, strict=True))


def sample_risk(scores: Mapping[str, Any]) -> str | None:
    """The sample that is as risky, by TCAP or by copies, whichever is the larger.

    A sample holds its own fraction of the unique records. No sample stands for a release that is
    called out, since both measures can miss a disguised copy.
    """
    if scores["called_out"] or not scores["risk_equivalent"]:
        return None
    if (fraction := riskiest_sample(scores)) == scores["copied_uniques"]:
        return f"{percent(fraction)} (by the unique records copied)"
    return scores["risk_equivalent"]


def riskiest_sample(scores: Mapping[str, Any]) -> float:
    """The same as a fraction. Off the curve, TCAP counts as the end that it passed."""
    end = RISK_FRACTIONS[0 if scores["risk_equivalent"].startswith("below") else -1]
    return max(scores["risk_fraction"] or end, scores["copied_uniques"] or 0)


def _release(scores: Mapping[str, Any], name: str) -> str:
    def measures(names: Mapping[str, str]) -> list[str]:
        return [_line(words, _shown(scores, measure)) for measure, words in names.items()]

    lines = [name]
    if scores["called_out"]:
        lines.append(f"  CALLED OUT for copying real records. {scores['called_out']}")
    for variable, share in scores["unknown_shares"].items():
        lines.append(f"  {variable}: {percent(share)} in categories that the original lacks")
    lines += measures(UTILITY)
    for model in scores["models"]:
        shown = " ".join(filter(None, [_shown(model, "cio"), model["lost"]]))
        lines.append(_line(f"    {model['name']}", shown))
    lines += measures(AFTER_MODELS)
    lines += [_line(f"  TCAP of {one['target']}", _shown(one, "tcap")) for one in scores["targets"]]
    lines += measures(DISCLOSURE)
    sizes = {"utility": scores["utility_equivalent"], "risk": sample_risk(scores)}
    lines += [_line(f"A sample with this {kind}", size) for kind, size in sizes.items() if size]
    for attack in scores["attacks"]:
        outcome = (
            _shown(attack, "tcap")
            if attack["tcap"] is None
            else f"{attack['tcap_numerator']:,} right of {attack['tcap_denominator']:,}"
        )
        lines.append(f"  {attack['target']} from {len(attack['keys'])} keys: {outcome}")
    return "\n".join(lines)


def _line(words: str, shown: str) -> str:
    return f"  {words:<34} {shown}"


def _shown(scores: Mapping[str, Any], measure: str) -> str:
    value = scores[measure]
    return f"undefined. {scores['undefined'][measure]}" if value is None else f"{value:.3f}"
