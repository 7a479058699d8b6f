"""The short form of a rating chapter."""

from collections.abc import Sequence

import pandas as pd

from replication.chapters import narrative
from replication.chapters.page import Page
from replication.chapters.plots.contrasts import contrasts
from replication.chapters.prose import number, say
from replication.chapters.tallies import scorecard
from replication.rating.assessment import Assessment
from replication.rating.severity import FATES, HOLDS, LOST, SEVERE

KEYS = ["exhibit", "finding"]


def present(assessment: Assessment, featured: Sequence[str], page: Page) -> None:
    """The first of the `featured` methods is the one that the words follow."""
    singles = assessment.findings.query("imputation == 'single' and ~hidden")
    kept = summarise(singles)
    standings = narrative.standings(assessment.ratings)
    each = assessment.releases
    severe = (each.severity == SEVERE).groupby([each.method, each.release]).any()
    invented = singles[singles.inventable].groupby(["method", "release"], sort=False).invented.any()
    facts = {
        "methods": featured,
        "standings": standings,
        "severe": severe.groupby("method").agg(["sum", "count"]),
        "invented": invented.groupby("method", sort=False).sum() if len(invented) else None,
        "several": kept.exhibit.nunique() > 1,
        "weakest": weakest(kept),
        "kept": kept.set_index(["method", *KEYS]),
    }
    page.verdict("brief-verdict.md", **facts)
    for place, about in enumerate(assessment.ratings.drop_duplicates("exhibit").itertuples(), 1):
        found = singles[singles.exhibit == about.exhibit].dropna(subset="original")
        if len(found):
            mine = kept[(kept.exhibit == about.exhibit) & (kept.method == featured[0])]
            words = "brief-caption.md", "brief-alt.md"
            figure = contrasts(found, about.title)
            page.figure(figure, f"exhibit-{place}", *words, about=about, place=place, kept=mine)
    page.table(_findings_table(kept), "findings", "brief-table.md", ".1f", fold=False)
    say("brief-narrative.md", **facts)
    scores = scorecard(assessment.ratings, ["exhibit", "method"])
    page.table(scores, "ratings", "**Each exhibit's ratings and scores.**", ".2f", fold=True)
    estimates = assessment.estimates.set_index(["exhibit", "row", "column", "method"]).value
    estimates = estimates.unstack(sort=False).rename_axis(["Exhibit", "Term", "Of"])
    page.table(estimates, "estimates", "**Every estimate**, with releases pooled.", ".3g", fold=True)


def summarise(singles: pd.DataFrame) -> pd.DataFrame:
    """A row for each finding and method: the share kept, and how many releases meet each fate."""
    singles = singles.assign(
        holds=singles.fate == HOLDS, lost=singles.fate == LOST, counted=singles.fate.isin(FATES)
    )
    groups = singles.groupby([*KEYS, "method"], sort=False)
    about = groups[["sentence", "role", "null", "counted", "fate", "original", "z"]].first()
    shares = groups.retention.quantile([0.1, 0.5, 0.9]).unstack()
    shares = shares.set_axis(["low", "median", "high"], axis=1)
    counts = groups[["holds", "lost"]].sum().assign(releases=groups.size())
    return about.join(shares).join(counts).reset_index()


def weakest(kept: pd.DataFrame) -> dict[str, pd.Series]:
    """For each method, the effect that it loses most often, or else that holds least often."""
    effects = kept[kept.counted & ~kept.null]
    ranked = effects.sort_values(["lost", "holds", "median"], ascending=[False, True, True])
    return {row.method: row for _, row in ranked.drop_duplicates("method").iterrows()}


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
            row[it.method] = f"holds in {it.holds} of {it.releases}"
        else:
            low, median, high = (number(100 * x, ".0f") for x in (it.low, it.median, it.high))
            spread = f" ({low}\xa0to\xa0{high})" if it.releases > 1 else ""
            row[it.method] = f"{median}%{spread}" if pd.notna(it.median) else "no estimate"
    return pd.DataFrame(rows.values())
