"""Ratings in plain words, written from the tables that made them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from replication.narration.findings import NOISE, by_fate, method_name, with_methods
from replication.narration.prose import count, listing, text
from replication.rating.assessment import Assessment
from replication.rating.severity import (
    CHANGES,
    FATES,
    HOLDS,
    LOST,
    NO_EFFECT,
    NOT_RATED,
    RATINGS,
    SEVERE,
    average,
    worst,
)

NO_ASSOCIATION = "independent"
GLOSSES = {"cart-2020": ", the 2020 paper's synthesiser", "cart-rates": ", this book's synthesiser"}
VERBS = {
    HOLDS: (HOLDS, "hold"),
    CHANGES: (CHANGES, "change in emphasis"),
    LOST: ("is lost", "are lost"),
}


def verdict(assessment: Assessment, methods: Sequence[str]) -> str:
    """The answer over all exhibits: the first method in detail, then the others."""
    ratings, lead = assessment.ratings, methods[0]
    found = pooled(assessment.findings, lead)
    counted = found[found.fate.isin(FATES)]
    if counted.empty:
        return "**Not rated.** The original supports no finding at the 95% level."
    single = ratings[(ratings.method == lead) & (ratings.imputation == "single")]
    hardest = single[single.severity == worst(single.severity)].nlargest(1, "lost_headline").iloc[0]
    lines = [f"**{_rating(ratings, lead)}**"]
    if rounded_up(single.severity):
        lines.append("Its exhibits average halfway between two ratings, and halves round up.")
    lines.append(
        f"The original supports {count(len(counted), 'finding')}; "
        + "when the releases are pooled, " * int(hardest.releases > 1)
        + f"{_outcomes(counted.fate)}."
    )
    if len(single) == 1 or (hardest.severity == NO_EFFECT and not hardest.lost_headline):
        lines.append(f"{_lost_headline(hardest).capitalize()}.")
    else:
        name = f"{text(hardest.exhibit)} ({hardest.severity})"
        lines.append(f"No exhibit fares worse than {name}, where {_lost_headline(hardest)}.")
    losses = counted[(counted.fate == LOST) & ~counted.hidden]
    if len(losses):
        elsewhere = losses.exhibit != hardest.exhibit
        loss = losses.assign(later=elsewhere).sort_values(["role", "later", "retention"]).iloc[0]
        lines.append(f"The losses include, from {text(loss.exhibit)}: “{text(loss.sentence)}”")
    others = [_rating(ratings, method) for method in methods[1:]]
    return "\n".join([*lines, "", *others, _controls(ratings, methods)])


def narrative(
    assessment: Assessment, exhibit: str, methods: Sequence[str], simulated: bool, brief: bool
) -> str:
    """One exhibit's ratings, then its findings by fate. `brief` folds the supporting ones away."""
    ratings = assessment.ratings[assessment.ratings.exhibit == exhibit]
    findings = assessment.findings[assessment.findings.exhibit == exhibit]
    single = ratings[ratings.imputation == "single"].set_index("method")
    if single.counted.any():
        lines = [_exhibit_rating(ratings, exhibit, methods), _controls(ratings, methods)]
        if not (findings.fate.isin(FATES) & (findings.role == "headline")).any():
            lines.append(f"No headline finding counts here, so no method can be rated {SEVERE}.")
    else:
        lines = [f"{text(exhibit)} is **not rated**: the original supports no finding in it."]
    lines += [
        f"For {method_name(method)}, {row.estimated} of {count(row.releases, 'release')} could be "
        f"estimated in full ({text(row.why)})."
        for method, row in single[single.why != ""].iterrows()
        if method in methods and row.cells
    ]
    original = assessment.estimates.query("exhibit == @exhibit and method == 'original'")
    terms = original[original.why != ""]
    if len(terms):
        named = listing(f"{text(term.row)} ({term.why})" for term in terms.itertuples())
        lines.append(f"The original gives no estimate, and so there is no score, for {named}.")
    found = _signed(pooled(findings, methods[0]), original)
    folded = (found.role != "headline") & brief
    shown, more = (by_fate(found[part], findings, methods, simulated) for part in (~folded, folded))
    title = f"{text(exhibit)}: {count(folded.sum(), 'supporting finding')}"
    if found.fate[folded].isin(FATES).any():
        title += f" ({_outcomes(found.fate[folded])})"
    dropdown = f":::{{dropdown}} {title}\n{more}\n:::" if more else ""
    return "\n\n".join(["\n".join(lines), shown, dropdown])


def harm_or_noise(findings: pd.DataFrame, methods: Sequence[str]) -> str:
    """Whether the findings that the first method fails to keep are ones that resampling keeps."""
    singles = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    if NOISE not in set(singles.method) - {methods[0]}:
        return ""
    held = (singles.fate == HOLDS).groupby([singles.exhibit, singles.finding, singles.method])
    keeps = held.mean().unstack() > 0.5
    lead, failing = method_name(methods[0]), keeps[~keeps[methods[0]]]
    opening = "Call a finding kept if it holds in most of a method's single releases."
    if failing.empty:
        return f"{opening} Then {lead} keeps every counted finding."
    harmed = failing[failing[NOISE]]
    lines = [
        opening,
        f"Of the {count(len(keeps), 'counted finding')}, {lead} fails to keep {len(failing)}.",
    ]
    if harmed.empty:
        return "\n".join([*lines, "Resampling fails too, so noise alone could explain that."])
    lines.append(
        f"Resampling keeps {_some(len(harmed), len(failing))}, so there the harm is more than "
        "sampling noise."
    )
    for other in methods[1:]:
        kept = failing[other].sum()
        verb = f"keeps {_some(kept, len(failing))}" if kept else "does no better"
        lines.append(f"By the same test, {method_name(other)} {verb}.")
    return "\n".join(lines)


def pooled(findings: pd.DataFrame, method: str) -> pd.DataFrame:
    """Each finding once: in a method's releases pooled, or in its only release."""
    return findings[findings.method == method].drop_duplicates(["exhibit", "finding"], keep="last")


def overall(ratings: pd.DataFrame, method: str, imputation: str = "single") -> str:
    return average(
        ratings.severity[(ratings.method == method) & (ratings.imputation == imputation)]
    )


def rounded_up(severities: pd.Series) -> bool:
    """Whether ratings average exactly halfway between two, so that the rounding decides."""
    ranks = [RATINGS.index(rating) for rating in severities if rating in RATINGS]
    return bool(ranks) and sum(ranks) / len(ranks) % 1 == 0.5


def both_ways(ratings: pd.DataFrame, method: str) -> str:
    """A method's rating under single imputation, and under multiple if that differs."""
    single, multiple = overall(ratings, method), overall(ratings, method, "multiple")
    single_words = single + _against_noise(ratings, method)
    if multiple in (single, NOT_RATED):
        return single_words
    return f"{single_words} from single releases, and {multiple} when they are pooled"


def _signed(found: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
    """A finding that a coefficient is negative holds minus that coefficient. Turn it back."""
    coefficient = found.subject.map(dict(zip(original.row, original.value, strict=True)))
    turned = (found.compares == "terms") & (coefficient.astype(float) * found.original < 0)
    signs = np.where(turned, -1, 1)
    return found.assign(**{name: found[name] * signs for name in ("original", "released", "z")})


def _rating(ratings: pd.DataFrame, method: str) -> str:
    name = method_name(method) + GLOSSES.get(method, "")
    return f"With {name}, the rating is {both_ways(ratings, method)}."


def _exhibit_rating(ratings: pd.DataFrame, exhibit: str, methods: Sequence[str]) -> str:
    singles, changes = {}, {}
    for method in methods:
        single, multiple = overall(ratings, method), overall(ratings, method, "multiple")
        singles[method] = f"**{single}**{_against_noise(ratings, method)}"
        if multiple not in (single, NOT_RATED):
            changes[method] = multiple
    pooling = f" Pooling the releases makes that {with_methods(changes)}." if changes else ""
    return f"{text(exhibit)} is rated {with_methods(singles)}.{pooling}"


def _against_noise(ratings: pd.DataFrame, method: str) -> str:
    rating, noise = overall(ratings, method), overall(ratings, NOISE)
    if method == NOISE or rating in (NO_EFFECT, NOT_RATED) or noise == NOT_RATED:
        return ""
    return " (no worse than resampling)" if RATINGS.index(rating) <= RATINGS.index(noise) else ""


def _controls(ratings: pd.DataFrame, methods: Sequence[str]) -> str:
    meanings = {NOISE: "resampling alone", NO_ASSOCIATION: "destroying every association"}
    controls = [
        f"{meaning} gives {overall(ratings, method)}"
        for method, meaning in meanings.items()
        if method in set(ratings.method) - set(methods)
    ]
    return f"For comparison, {', and '.join(controls)}." if controls else ""


def _outcomes(fates: pd.Series) -> str:
    tally = {fate: int((fates == fate).sum()) for fate in FATES}
    return listing(
        f"{'all ' * (1 < n == len(fates))}{n} {VERBS[fate][n > 1]}"
        for fate, n in tally.items()
        if n
    )


def _some(part: int, whole: int) -> str:
    if whole == 1:
        return "it"
    return f"all {whole}" if part == whole else f"{part} of the {whole}"


def _lost_headline(rating: pd.Series) -> str:
    if rating.releases == 1:
        return f"{'a' if rating.lost_headline else 'no'} headline finding is lost"
    if not rating.lost_headline:
        return f"none of the {rating.releases} releases loses a headline finding"
    share = "all" if rating.lost_headline == rating.releases else f"{rating.lost_headline} of the"
    return f"a headline finding is lost in {share} {rating.releases} releases"
