"""A paper's printed figures, beside the same figures refitted."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd

from replication.chapters.page import Page
from replication.chapters.prose import number, say
from replication.errors import InputError, suggestion
from replication.estimation.results import from_result
from replication.reading import DATA

COLUMNS = "paper table term printed ours printed_se ours_se agrees read_in source"


def compare(
    paper: str, ours: Mapping[str, Any], printed: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each printed figure. It `agrees` if it and any error are ours, rounded."""
    if printed is None:
        printed = pd.read_csv(DATA / "published" / "open-papers.csv", dtype=str)
        printed = printed[printed.paper == paper]
    if printed.empty or not {"table", "term", "printed"} <= {*printed}:
        raise InputError("Give the printed figures, as a frame with `table`, `term` and `printed`.")
    tables = {name: _figures(result) for name, result in ours.items()}
    rows = printed.reindex(columns=COLUMNS.split()).assign(paper=paper).to_dict("records")
    for row in rows:
        table, term = row["table"], row["term"]
        if table not in tables:
            raise InputError(f"Nothing was refitted for {table!r}. {suggestion(table, tables)}")
        if term not in (found := tables[table]).index:
            raise InputError(f"{table!r} has no term {term!r}. {suggestion(term, found.index)}")
        row["ours"], row["ours_se"] = found.loc[term]
        same_error = pd.isna(row["printed_se"]) or _rounds_to(row["ours_se"], row["printed_se"])
        row["agrees"] = _rounds_to(row["ours"], row["printed"]) and same_error
    return pd.DataFrame(rows)


def present(compared: pd.DataFrame, page: Page) -> None:
    """A sentence, and the figures side by side at the printed precision."""
    shown = [
        {
            "Table": row.table,
            "Term": row.term,
            "Printed": _with_error(row, float(row.printed), float(row.printed_se)),
            "Ours": _with_error(row, row.ours, row.ours_se),
            "Agrees": row.agrees,
            "Read in": row.source,
        }
        for row in compared.itertuples()
    ]
    say("reproduced.md", figures=compared, differing=[row for row in shown if not row["Agrees"]])
    caption = "**Printed beside refitted**, with any standard error in brackets."
    page.table(pd.DataFrame(shown).dropna(axis=1, how="all"), "reproduced", caption, fold=True)


def _figures(result: Any) -> pd.DataFrame:
    if isinstance(result, pd.Series):
        return pd.DataFrame({"value": result, "error": np.nan})
    model = from_result(result)
    return pd.concat([model.values, model.variances**0.5], axis=1)


def _places(printed: object) -> int:
    try:
        return -int(Decimal(printed if isinstance(printed, str) else "").as_tuple().exponent)
    except (InvalidOperation, ValueError):
        problem = (
            f'Write the printed figure {printed!r} as text, such as "0.050", to keep its digits.'
        )
        raise InputError(problem) from None


def _rounds_to(ours: float, printed: str) -> bool:
    half = 0.5 * 10.0 ** -_places(printed)
    return bool(abs(ours - float(printed)) <= half * (1 + 1e-9))


def _with_error(row: Any, value: float, error: float) -> str:
    figure = number(value, f".{max(_places(row.printed), 0)}f")
    if pd.isna(row.printed_se):
        return str(figure)
    return f"{figure} ({number(error, f'.{max(_places(row.printed_se), 0)}f')})"
