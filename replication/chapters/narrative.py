"""What a severity narrative says, as facts. The words are in `templates/`."""

from collections.abc import Sequence
from math import floor, log10
from typing import Any, NamedTuple

import pandas as pd

from replication.estimation.fitted import INTERCEPTS
from replication.rating.assessment import Assessment
from replication.rating.severity import (
    DEFAULT_THRESHOLDS,
    FATES,
    HOLDS,
    LOST,
    NO_EFFECT,
    NOT_RATED,
    Thresholds,
    is_halfway,
    mean_severity,
)

NOISE = "bootstrap"
CONTROLS = NOISE, "independent"


class Standing(NamedTuple):
    """A method's mean rating over some exhibits. `pooled` is None unless pooling changes it."""

    single: str
    pooled: str | None
    like_noise: bool
    """It does harm, but resampling does as much."""
    halfway: bool


def standings(ratings: pd.DataFrame) -> dict[str, Standing]:
    groups = ratings.groupby(["method", "imputation"], sort=False).severity
    means = groups.agg(mean_severity).astype(ratings.severity.dtype)
    like_noise = (means > NO_EFFECT) & (means <= means.get((NOISE, "single"), NOT_RATED))
    found = {}
    for method in ratings.method.unique():
        single, pooled = means[method, "single"], means.get((method, "multiple"))
        found[method] = Standing(
            single,
            None if pooled == single else pooled,
            method != NOISE and like_noise[method, "single"],
            is_halfway(groups.get_group((method, "single"))),
        )
    return found


def verdict_facts(assessment: Assessment, methods: Sequence[str]) -> dict[str, Any]:
    """Over all exhibits: the first method's worst exhibit, and its most telling loss."""
    single = assessment.ratings.query("method == @methods[0] and imputation == 'single'")
    hardest = single.sort_values(
        ["severity", "lost_headline", "invented_headline"], ascending=False
    ).iloc[0]
    found = _pooled(assessment.findings, methods[0])
    losses = found[(found.fate == LOST) & ~found.hidden & ~found.invented]
    losses = losses.assign(elsewhere=losses.exhibit != hardest.exhibit)
    return {
        "methods": methods,
        "standings": standings(assessment.ratings),
        "outcomes": _outcomes(found),
        "inventions": int(found.invented.sum()),
        "hardest": hardest,
        "stands_out": len(single) > 1 and (hardest.severity > NO_EFFECT or hardest.lost_headline),
        "loss": next(losses.sort_values(["role", "elsewhere", "retention"]).itertuples(), None),
    }


def exhibit_facts(
    assessment: Assessment,
    exhibit: str,
    methods: Sequence[str],
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
) -> dict[str, Any]:
    """One exhibit's ratings, what could not be estimated, and the story of each finding."""
    ratings, _, findings, estimates = (table[table.exhibit == exhibit] for table in assessment)
    single = ratings[(ratings.imputation == "single") & ratings.method.isin(methods)]
    found, singles = _pooled(findings, methods[0]), findings[findings.imputation == "single"]
    original = estimates[estimates.method == "original"]
    stories = _signed(found, original).to_dict("records")
    for story in stories:
        mine = singles[singles.finding == story["finding"]]
        shown = [name for name in dict.fromkeys([*methods, NOISE]) if name in set(mine.method)]
        story["singles"] = {name: _outcomes(mine[mine.method == name]) for name in shown}
        story["inventions"] = {name: mine.invented[mine.method == name] for name in shown}
        story["outcome"] = "invented" if story["invented"] else story["fate"]
        size = 1 if pd.isna(story["original"]) else abs(story["original"]) or 1
        story["digits"] = f".{max(2, 1 - floor(log10(size)))}f"
    return {
        "exhibit": exhibit,
        "methods": methods,
        "standings": standings(ratings),
        "withheld": ratings.withheld.iloc[0],
        "incomplete": list(single.query("why != '' and cells > 0").itertuples()),
        "unestimated": list(original[original.why != ""].itertuples()),
        "stories": stories,
        "lost_below": thresholds.lost_below,
        "rated": (ratings.severity[ratings.method.isin(methods)] != NOT_RATED).any(),
        "kind": ratings.kind.iloc[0],
        "worst": worst_served(estimates, ratings.kind.iloc[0], methods),
        "made_clear": ratings[ratings.method.isin([*methods, NOISE])].query(
            "imputation == 'single' and unclear_terms > 0"
        ),
        "headlines": _outcomes(found[found.role == "headline"]),
        "supporting": _outcomes(found[found.role != "headline"]),
    }


def worst_served(estimates: pd.DataFrame, kind: str, methods: Sequence[str]) -> list[Any]:
    """For each method, the shown cell of one exhibit that its releases pooled move furthest.

    Shares and indices move in points, counts as a share of their row, and terms in standard errors.
    """
    original = estimates[estimates.method == "original"]
    totals = original.groupby("row").value.transform("sum")
    unit = {"percentages": 1, "index": 1, "counts": totals}.get(kind, original.margin)
    before = original.assign(original=original.value, unit=unit).query("unit > 0")
    cells = estimates.merge(before[["row", "column", "original", "unit"]])
    cells = cells.assign(moved=(abs(cells.value - cells.original) / cells.unit).round(9))
    cells = cells[(cells.moved > 0) & ~cells.row.isin(INTERCEPTS)]
    furthest = [cells[cells.method == method].nlargest(1, "moved") for method in methods]
    return list(pd.concat(furthest).itertuples())


def kept(findings: pd.DataFrame) -> pd.DataFrame:
    """For each counted finding and method, whether it holds in most single releases."""
    singles = findings[findings.fate.isin(FATES) & (findings.imputation == "single")]
    held = (singles.fate == HOLDS).groupby([singles.exhibit, singles.finding, singles.method])
    return held.mean().unstack() > 0.5


def _pooled(findings: pd.DataFrame, method: str) -> pd.DataFrame:
    """Each finding once: in a method's releases pooled, or in its only release."""
    return findings[findings.method == method].drop_duplicates(["exhibit", "finding"], keep="last")


def _signed(found: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
    """A finding that a coefficient is negative holds minus that coefficient. Turn it back."""
    coefficient = found.subject.map(dict(zip(original.row, original.value, strict=True)))
    turned = (found.compares == "terms") & (coefficient.astype(float) * found.original < 0)
    numbers = found[["original", "released", "z"]]
    return found.assign(**numbers.mask(turned, -numbers))


def _outcomes(findings: pd.DataFrame) -> dict[str, int]:
    return {fate: n for fate in FATES if (n := int((findings.fate == fate).sum()))}
