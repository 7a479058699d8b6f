"""Run exhibits on the original and on releases, and set down what happened in four tables."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.errors import InputError, suggestion
from replication.estimation.combining import pool
from replication.estimation.comparing import estimated, repeated
from replication.estimation.estimates import Estimates
from replication.estimation.fitted import FittedModel
from replication.estimation.overlap import Z, interval_overlap, ratio_of_estimates
from replication.estimation.tables import Table
from replication.estimation.variables import labels
from replication.rating.differencing import hide_together
from replication.rating.disclosure import Hidden, hide_sizes
from replication.rating.findings import Exhibit, Terms
from replication.rating.retention import retentions
from replication.rating.severity import (
    DEFAULT_THRESHOLDS,
    FATES,
    LOST,
    NOT_RATED,
    SEVERITY,
    Thresholds,
    invented,
    rate_findings,
    rate_releases,
)
from replication.rating.shared_rule import choose
from replication.study import SMALLEST_SHOWN, Study
from replication.synthesis.methods import METHODS

MOST_REASONS = 3
COMPARATORS = tuple(name for name, method in METHODS.items() if method.kind == "comparator")
COLUMNS = {
    "ratings": "exhibit method imputation severity roe cio_raab cio_reiter releases lost_headline "
    "estimated why fallbacks cells counted title kind size smallest_group withheld "
    "invented_headline unclear_terms invented_terms",
    "releases": "exhibit method release severity roe cio_raab estimated invented_terms size_ratio",
    "findings": "exhibit finding sentence role provenance method imputation release fate retention "
    "original released z hidden group group_size compares subject higher lower "
    "original_higher original_lower released_higher released_lower null inventable invented",
    "estimates": "exhibit method row column value margin least most hidden why",
}


class Assessment(NamedTuple):
    """Everything that a page may show. On protected data, what is hidden is already gone."""

    ratings: pd.DataFrame
    """A row for each exhibit, method and imputation. `estimated` counts the releases that gave
    every estimate, `why` explains the others, and `fallbacks` is out of `cells`.
    `withheld` is the reason, if all of an exhibit is hidden because of another.
    `lost_headline` and `invented_headline` count single releases. Of a model's `unclear_terms`,
    which are in no finding, `invented_terms` are made clear; they do not affect the rating."""
    releases: pd.DataFrame
    """A row for each exhibit, method and single release. A model has a `size_ratio` in place of
    ROE: each coefficient's smaller size over its larger, or 0 if its sign changes, averaged."""
    findings: pd.DataFrame
    """A row for each finding and release, and one with no `release` for the releases pooled.
    It is `inventable` if it is `null`, or if the original does not support it."""
    estimates: pd.DataFrame
    """A row for each cell or term and method, "original" included: the pooled `value`, the
    `margin` of its 95% interval, and the `least` and `most` that a single release gave.
    `why` is the reason, if the original itself gives no estimate."""


class Baseline(NamedTuple):
    """What the original alone settles about an exhibit, before any release is opened."""

    exhibit: Exhibit
    estimates: Estimates
    hidden: Hidden
    rows: list[str]
    columns: list[str]


def assess(
    exhibits: Sequence[Exhibit],
    original: pd.DataFrame,
    methods: Mapping[str, Iterable[pd.DataFrame]],
    study: Study,
    *,
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
    protected: bool = True,
    proper: bool = False,
    in_place: Collection[str] = COMPARATORS,
) -> Assessment:
    """Rate each exhibit under each method, holding one release in memory at a time.

    The methods `in_place` alter real records, so their variance is the ordinary one.
    """
    if len({exhibit.name for exhibit in exhibits}) < len(exhibits):
        raise InputError("Two tables or models have the same name. Give each its own.")
    baselines = _baselines(exhibits, original, study, protected)
    records: dict[str, list[dict]] = {name: [] for name in COLUMNS}
    for base in baselines:
        values, variances = base.estimates.on_grid_of(base.estimates)
        records["estimates"] += _cells(base, "original", values[None], values, variances)
    for method, releases in methods.items():
        runs = [
            (len(each), [repeated(b.exhibit.estimate, each, b.estimates) for b in baselines])
            for each in releases
        ]
        if not runs:
            raise InputError(f"There are no releases of {method!r} to rate. Give at least one.")
        ratios = np.array([size for size, _ in runs]) / len(original)
        for place, base in enumerate(baselines):
            released = [estimates[place] for _, estimates in runs]
            found = _judge(base, method, released, ratios, thresholds, proper, method in in_place)
            for name, rows in found.items():
                records[name] += rows
    tables = Assessment(*(pd.DataFrame(records[n], columns=COLUMNS[n].split()) for n in COLUMNS))
    rated = _with_severity(tables)
    return rated._replace(ratings=hide_sizes(rated.ratings, len(original))) if protected else rated


def _with_severity(tables: Assessment) -> Assessment:
    flags = dict.fromkeys(["hidden", "null", "inventable", "invented"], bool)
    findings = tables.findings.astype({"release": "Int64", **flags})

    def rated(table: pd.DataFrame, severities: pd.DataFrame, last: str) -> pd.DataFrame:
        keys = ["exhibit", "method", last]
        given = table[keys].merge(severities, "left", on=keys).severity
        return table.assign(severity=given.astype(SEVERITY).fillna(NOT_RATED))

    releases = rated(tables.releases, rate_releases(findings), "release")
    ratings = rated(tables.ratings, rate_findings(findings), "imputation")
    headlines = findings[(findings.role == "headline") & findings.release.notna()]
    harms = {"lost_headline": headlines.fate == LOST, "invented_headline": headlines.invented}
    pairs = pd.MultiIndex.from_frame(ratings[["exhibit", "method"]])
    for name, harmed in harms.items():
        counts = headlines[harmed].groupby(["exhibit", "method"]).release.nunique()
        ratings[name] = counts.reindex(pairs, fill_value=0).to_numpy()
    ratings = ratings.astype({"size": "Int64", "smallest_group": "Int64"})
    return Assessment(ratings, releases, findings, tables.estimates)


def _baselines(
    exhibits: Sequence[Exhibit], original: pd.DataFrame, study: Study, protected: bool
) -> list[Baseline]:
    truths = [estimated(exhibit.estimate, original) for exhibit in exhibits]
    for exhibit, truth in zip(exhibits, truths, strict=True):
        _check_findings(exhibit, truth, protected)
    exhibits = [
        replace(exhibit, findings=exhibit.findings or choose(exhibit, truth, study))
        for exhibit, truth in zip(exhibits, truths, strict=True)
    ]
    if protected:
        hidden = hide_together(exhibits, truths, original)
    else:
        hidden = [Hidden(*np.zeros((2, *truth.records.shape), bool)) for truth in truths]
    return [
        Baseline(exhibit, truth, masks, *(labels(axis, study) for axis in truth.records.axes))
        for exhibit, truth, masks in zip(exhibits, truths, hidden, strict=True)
    ]


def _check_findings(exhibit: Exhibit, truth: Estimates, protected: bool) -> None:
    """A term may have no estimate, but the model must have it."""
    for contrast in (finding.contrast for finding in exhibit.findings):
        if isinstance(contrast, Terms) != isinstance(truth, FittedModel):
            raise InputError(
                f"A finding does not suit {exhibit.name!r}. "
                "A model's findings are `Terms`, and a table's are `RowGap` or `ColumnGap`."
            )
        for term in contrast.weights if isinstance(contrast, Terms) else ():
            if term not in truth.values.index:
                named = truth.records.index[truth.records.iloc[:, 0] >= SMALLEST_SHOWN * protected]
                raise InputError(
                    f"{exhibit.name!r} has no term {term!r}. {suggestion(term, named)}"
                )


def _judge(
    base: Baseline,
    method: str,
    released: list[Estimates],
    ratios: np.ndarray,
    thresholds: Thresholds,
    proper: bool,
    ordinary: bool,
) -> dict[str, list[dict]]:
    """Single imputation scores each release and then averages; multiple pools and then scores."""
    truth, m = base.estimates, len(released)
    key = {"exhibit": base.exhibit.name, "method": method}
    values, variances = np.stack([each.on_grid_of(truth) for each in released], axis=1)
    problems = [each.problems(truth) for each in released]
    complete = [truth.scored.any() and not problem for problem in problems]
    combine = partial(_combined, ratios=ratios, proper=proper, ordinary=ordinary)
    findings: list[dict] = [
        key | {"finding": number} | row
        for number, finding in enumerate(base.exhibit.findings, start=1)
        for row in retentions(finding, truth, base.hidden, released, thresholds, combine)
    ]
    means, spreads = combine(values, variances)
    unclear, made_up = _invented_terms(base, means, spreads)
    singles = [
        key
        | _scores(truth, means[i], cio_raab=spreads[i])
        | {"release": i + 1, "estimated": complete[i], "invented_terms": made_up[i]}
        for i in range(m)
    ]
    shared = key | {
        "releases": m,
        "estimated": sum(complete),
        "why": _why(base, problems),
        "cells": int(truth.scored.sum()),
        "counted": sum(row["fate"] in FATES for row in findings if row["release"] == 1),
        "title": base.exhibit.title,
        "kind": truth.kind,
        "size": truth.size,
        "smallest_group": truth.smallest_group,
        "withheld": base.hidden.reason,
        "unclear_terms": unclear,
    }
    averaged = "roe", "cio_raab", "invented_terms"
    average = {name: np.mean([single[name] for single in singles]) for name in averaged}
    ratings: list[dict] = [shared | average | {"imputation": "single"}]

    if m > 1:
        pooled = pool(values, variances, ratios.mean(), proper)
        scores = _scores(truth, pooled.estimate, cio_raab=pooled.raab, cio_reiter=pooled.reiter)
        fallbacks = np.nan if truth.kind == "index" else pooled.fell_back[truth.scored].sum()
        scores |= {"fallbacks": fallbacks, "invented_terms": made_up[-1]}
        ratings.append(shared | scores | {"imputation": "multiple"})
    cells = _cells(base, method, values, means[-1], spreads[-1])
    return {"ratings": ratings, "releases": singles, "findings": findings, "estimates": cells}


def _combined(
    values: np.ndarray, variances: np.ndarray, ratios: np.ndarray, proper: bool, ordinary: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each release alone, and then all pooled, with Raab's variance or the `ordinary` one."""
    parts = [*([i] for i in range(len(ratios))), list(range(len(ratios)))]
    pools = [pool(values[part], variances[part], ratios[part].mean(), proper) for part in parts]
    spreads = [each.within if ordinary else each.raab for each in pools]
    return np.array([each.estimate for each in pools]), np.array(spreads)


def _invented_terms(
    base: Baseline, values: np.ndarray, variances: np.ndarray
) -> tuple[int, np.ndarray]:
    """Of a model's terms that are in no finding, how many are unclear, and are made clear."""
    truth = base.estimates
    if not isinstance(truth, FittedModel):
        return 0, np.zeros(len(values), int)
    contrasts = [f.contrast for f in base.exhibit.findings if isinstance(f.contrast, Terms)]
    skipped = [*truth.intercepts, *truth.unscored, *(t for c in contrasts for t in c.weights)]
    value, variance = truth.on_grid_of(truth)
    unclear = (abs(value) < Z * variance**0.5)[:, 0] & ~truth.values.index.isin(skipped)
    made_up = invented(value, variance, values, variances, null=True)
    return int(unclear.sum()), made_up[:, unclear, 0].sum(axis=1)


def _scores(truth: Estimates, values: np.ndarray, **variances: np.ndarray) -> dict[str, Any]:
    """ROE is for tables only, and an index has no interval."""
    scored, scores = truth.scored, dict.fromkeys(["roe", "size_ratio", *variances], np.nan)
    if scored.any() and isinstance(truth, Table):
        signs = np.where(truth.values < 0, -1, 1)  # A mean may be negative, or change its sign.
        aligned = np.maximum(values * signs, 0)
        scores["roe"] = ratio_of_estimates(abs(truth.values), aligned)[scored].mean()
    elif scored.any():
        original = truth.values.to_numpy()
        aligned = np.maximum(values * np.sign(original), 0)
        scores["size_ratio"] = ratio_of_estimates(abs(original), aligned)[scored].mean()
    if scored.any() and truth.kind != "index":
        se = np.sqrt(truth.variances.to_numpy())
        for name, variance in variances.items():
            scores[name] = interval_overlap(truth.values, se, values, variance**0.5)[scored].mean()
    return scores


def _why(base: Baseline, problems: list[Mapping]) -> str:
    """The commonest reasons that a release gave no estimate, without naming a rare group."""
    if not base.estimates.scored.any():
        return "the original itself gives no estimates"
    rare = np.flatnonzero(base.hidden.unnamed.all(axis=1))
    rows = base.estimates.records.index
    name = dict(zip(rows, base.rows, strict=True)) | dict.fromkeys(rows[rare], "a hidden group")
    reasons: Counter[str] = Counter()
    for each in problems:
        whole = len(each) == base.estimates.values.count().sum() > 1 == len({*each.values()})
        named = (why if whole else f"{name[row]}: {why}" for row, why in each.items())
        reasons.update(list(dict.fromkeys(named)))
    listed = [f"{reason} in {count}" for reason, count in reasons.most_common(MOST_REASONS)]
    if len(reasons) > MOST_REASONS:
        listed.append(f"and {len(reasons) - MOST_REASONS} more")
    return "; ".join(listed)


def _cells(
    base: Baseline, method: str, values: np.ndarray, estimate: np.ndarray, variance: np.ndarray
) -> list[dict]:
    kept = np.flatnonzero(base.estimates.records.columns.isin(base.estimates.values.columns))
    hidden, unnamed = base.hidden.cells[:, kept], base.hidden.unnamed[:, kept]
    numbers = {
        "value": estimate,
        "margin": Z * np.sqrt(variance),
        "least": np.fmin.reduce(values),
        "most": np.fmax.reduce(values),
    }
    reasons = base.estimates.reasons if isinstance(base.estimates, FittedModel) else {}
    why = [reasons.get(code, "") for code in base.estimates.records.index]
    return [
        {"exhibit": base.exhibit.name, "method": method, "hidden": hidden[i, j], "why": why[i]}
        | {"row": base.rows[i], "column": base.columns[kept[j]]}
        | {name: np.nan if hidden[i, j] else grid[i, j] for name, grid in numbers.items()}
        for i, j in np.argwhere(~unnamed)
    ]
