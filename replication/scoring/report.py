"""What `replication score` prints for a reader at a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from replication.scoring.equivalence import percent

MEASURES = {
    "utility": "Utility (1 is the original)",
    "roc_one_way": "  one-way ratio of counts",
    "roc_two_way": "  two-way ratio of counts",
    "cio_unadjusted": "  regression overlap, unadjusted",
    "cio": "Regression interval overlap",
    "cio_2023": "  overlap as in the 2023 paper",
    "pmse_ratio": "pMSE over its null value",
    "tcap": "TCAP (share of inferences right)",
    "baseline": "  baseline",
    "marginal_tcap": "  marginal TCAP",
    "coverage": "  coverage",
    "disco": "DiSCO (share rightly disclosed)",
    "dorig": "  in the original (Dorig)",
    "repu": "repU (unique on the keys in both)",
    "replicated_uniques": "Replicated uniques",
    "copied_uniques": "Unique records copied",
    "near_copies": "Near copies of unique records",
    "near_copies_by_cart": "  by CART",
    "impossible_records": "Impossible records",
}
HOLDOUT = {
    "tcap_excess": "TCAP excess over the holdout",
    "membership_auc": "Membership AUC (0.5 is chance)",
    "membership_auc_tables": "  by two-way tables",
    "membership_auc_record": "  by the nearest record",
    "membership_auc_error": "  standard error",
}
SAMPLES = {
    "utility_equivalent": "A sample with this utility",
    "sample_risk": "A sample with this risk",
}


def score_report(scores: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    each = zip(names, scores, strict=True)
    return "\n\n".join("\n  ".join([name, *_lines(one)]) for name, one in each)


def _lines(scores: Mapping[str, Any]) -> Iterator[str]:
    if scores["called_out"]:
        yield f"CALLED OUT for copying real records. {scores['called_out']}"
    for variable, share in scores["unknown_shares"].items():
        yield f"{variable}: {percent(share)} in categories that the original lacks"
    for measure, words in MEASURES.items():
        yield _line(words, scores, measure)
        if measure == "cio":
            for model in scores["models"]:
                yield f"{_line('  ' + model['name'], model, 'cio')} {model['lost'] or ''}".rstrip()
        if measure == "coverage":
            yield from (_line(f"  TCAP of {t['target']}", t, "tcap") for t in scores["targets"])
    yield from (_line(words, scores, name) for name, words in HOLDOUT.items() if name in scores)
    yield from (f"  {percent(n)}: {text}" for text, n in scores["impossible"].items() if n)
    yield from (f"{words:<34} {scores[size]}" for size, words in SAMPLES.items() if scores[size])
    for attack in scores["attacks"]:
        right = f"{attack['tcap_numerator']:,} right of {attack['tcap_denominator']:,}"
        outcome = _shown(attack, "tcap") if attack["tcap"] is None else right
        yield f"{attack['target']} from {len(attack['keys'])} keys: {outcome}"


def _line(words: str, scores: Mapping[str, Any], measure: str) -> str:
    return f"{words:<34} {_shown(scores, measure)}"


def _shown(scores: Mapping[str, Any], measure: str) -> str:
    value = scores[measure]
    return f"undefined. {scores['undefined'][measure]}" if value is None else f"{value:.3f}"
