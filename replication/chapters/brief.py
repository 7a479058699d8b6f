"""The short form of a rating chapter."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from replication.chapters import narrative
from replication.chapters.page import Page
from replication.chapters.plots.contrasts import contrasts
from replication.chapters.prose import number, say
from replication.chapters.tallies import scorecard
from replication.rating.assessment import Assessment
from replication.rating.severity import FATES, HOLDS, LOST, RATINGS, SEVERE, SEVERITY

KEYS = ["exhibit", "finding"]
RESAMPLES = 1000


def present(assessment: Assessment, featured: Sequence[str], page: Page) -> None:
    """The first of the `featured` methods is the one that the words follow."""
    singles = assessment.findings.query("imputation == 'single' and ~hidden")
    kept, verdicts = summarise(singles), by_method(assessment)
    main = kept.query("method == @featured[0] and role == 'headline' and counted and ~null")
    others = verdicts.drop(featured[0])
    alike = [rows for _, rows in others.groupby(others.possible.map(str), sort=False)]
    facts = {"methods": featured, "verdicts": verdicts, "main": main.head(1), "alike": alike}
    page.verdict("brief-verdict.md", **facts)
    exhibits = assessment.ratings.drop_duplicates("exhibit").set_index("exhibit", drop=False)
    for place, about in enumerate(exhibits.itertuples(), 1):
        found = singles[singles.exhibit == about.exhibit].dropna(subset="original")
        if len(found):
            mine = kept[(kept.exhibit == about.exhibit) & (kept.method == featured[0])]
            words = "brief-caption.md", "brief-alt.md"
            figure = contrasts(found, about.title)
            page.figure(figure, f"exhibit-{place}", *words, about=about, place=place, kept=mine)
    # What `independent` keeps is only noise about zero, which the figures show.
    if len(listed := kept[kept.method != "independent"]):
        table, failed = _findings_table(listed), singles.released[singles.fate == LOST].hasnans
        page.table(table, "findings", "brief-table.md", ".1f", fold=False, failed=failed)

    weak = weakest(kept)
    hardest = weak[featured[0]].exhibit if featured[0] in weak else exhibits.index[0]
    estimates, kind = assessment.estimates, exhibits.kind[hardest]
    facts = {
        "weakest": weak,
        "kept": kept.set_index(["method", *KEYS]),
        "several": len(exhibits) > 1,
        "worst": narrative.worst_served(
            estimates[estimates.exhibit == hardest], kind, featured[:1]
        ),
        "is_table": kind in {"percentages", "counts", "index"},
    }
    say("brief-narrative.md", methods=featured, verdicts=verdicts, **facts)
    page.table(_verdicts_table(verdicts), "methods", "**Each method's rating.**", fold=True)
    scores = scorecard(assessment.ratings, ["exhibit", "method"]).loc[exhibits.index]
    page.table(scores, "ratings", "**Each exhibit's ratings and scores.**", ".2f", fold=True)
    values = estimates.pivot_table("value", ["exhibit", "row", "column"], "method", sort=False)
    values = values.rename_axis(["Exhibit", "Term", "Outcome"])
    page.table(values, "estimates", "**Every estimate**, with releases pooled.", ".3g", fold=True)


def summarise(singles: pd.DataFrame) -> pd.DataFrame:
    """A row for each finding and method: the share kept, and how many releases meet each fate."""
    singles = singles.assign(
        holds=singles.fate == HOLDS, lost=singles.fate == LOST, counted=singles.fate.isin(FATES)
    )
    groups = singles.groupby([*KEYS, "method"], sort=False)
    about = groups[["sentence", "role", "null", "counted", "fate", "z"]].first()
    shares = {"low": 0.1, "median": 0.5, "high": 0.9}
    shares = {name: groups.retention.quantile(q) for name, q in shares.items()}
    counts = {"holds": groups.holds.sum(), "lost": groups.lost.sum(), "releases": groups.size()}
    return about.assign(**shares, **counts).reset_index()


def by_method(assessment: Assessment) -> pd.DataFrame:
    """Each method's rating over all exhibits, its range, and how many releases go badly wrong."""
    singles, rows = assessment.findings.query("imputation == 'single'"), {}
    for method, standing in narrative.standings(assessment.ratings).items():
        each = assessment.releases[assessment.releases.method == method]
        open_to_it = singles[(singles.method == method) & singles.inventable]
        invented = open_to_it.groupby("release").invented.any()
        rows[method] = standing._asdict() | {
            "possible": possible_ratings(each),
            "releases": each.release.nunique(),
            "wrong": each.release[each.severity == SEVERE].nunique(),
            "invented": int(invented.sum()) if len(invented) else None,
        }
    return pd.DataFrame(rows, dtype=object).T


def possible_ratings(releases: pd.DataFrame) -> list[str]:
    """The ratings inside a 95% interval, from resampling one method's releases."""
    harm = releases.assign(harm=releases.severity.cat.codes - 1)
    grid = harm.pivot(index="exhibit", columns="release", values="harm").to_numpy()
    grid = grid[(grid >= 0).any(axis=1)].clip(0)
    if not len(grid):
        return []
    draws = np.random.default_rng(0).integers(grid.shape[1], size=(RESAMPLES, grid.shape[1]))
    exhibits = np.floor(grid[:, draws].mean(axis=2) + 0.5)
    papers = np.floor(exhibits.mean(axis=0) + 0.5).astype(int)
    low, high = np.quantile(papers, [0.025, 0.975], method="nearest")
    return list(RATINGS[low : high + 1])


def weakest(kept: pd.DataFrame) -> dict[str, pd.Series]:
    """For each method, the effect that it loses most often, or else that holds least often."""
    effects = kept[kept.counted & ~kept.null]
    ranked = effects.sort_values(["lost", "holds", "median"], ascending=[False, True, True])
    return {row.method: row for _, row in ranked.drop_duplicates("method").iterrows()}


def _verdicts_table(verdicts: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "Single": verdicts.single.astype(SEVERITY),
        "95% interval": verdicts.possible.map(" or ".join),
        "Pooled": verdicts.pooled.fillna(verdicts.single).astype(SEVERITY),
        "Releases": verdicts.releases,
        "With a headline wrong": verdicts.wrong,
        "With a finding invented": verdicts.invented,
    }
    return pd.DataFrame(columns).rename_axis("Method")


def _findings_table(kept: pd.DataFrame) -> pd.DataFrame:
    several = kept.exhibit.nunique() > 1
    rows: dict[tuple, dict] = {}
    for it in kept.itertuples():
        marks = [it.exhibit] * several + ["headline"] * (it.role == "headline")
        label = f"{it.sentence} ({', '.join(marks)})" if marks else it.sentence
        row = rows.setdefault((it.exhibit, it.finding), {"Finding": label, "z": it.z})
        if not it.counted:
            row[it.method] = it.fate
        elif it.null:
            row[it.method] = f"holds in {it.holds}\xa0of\xa0{it.releases}"
        else:
            low, median, high = (number(100 * x, ".0f") for x in (it.low, it.median, it.high))
            spread = f" ({low}\xa0to\xa0{high})" if it.releases > 1 else ""
            row[it.method] = f"{median}%{spread}" if pd.notna(it.median) else "no estimate"
    return pd.DataFrame(rows.values())
