"""Figures, tables and verdicts on a page.

Each is displayed for Jupyter, and carries the MyST that the book shows in its place.
"""

import base64
import html
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from IPython.display import display

from replication.narration import style
from replication.narration.prose import number, text
from replication.reading.provenance import Provenance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FOLD_ABOVE = 16
"""A table with more rows than this starts folded."""

Formats = str | Mapping[object, str]


def show_figure(figure: "Figure", path: Path, caption: str, alt: str, mark: str) -> None:
    """Save a figure with `mark` under it, so that a copy still says which data made it."""
    import matplotlib.pyplot as plt
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    strip = 0.22 / figure.get_figheight()
    figure.set_dpi(style.DPI)
    ConstrainedLayoutEngine(rect=(0, strip, 1, 1 - strip)).execute(figure)
    # With no engine left on the figure, saving does not lay it out again.
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    figure.text(0.995, 0.25 * strip, mark, ha="right", va="bottom", size=8, color=style.RED)
    FigureCanvasAgg(figure).print_png(path, metadata={"Software": None, "Description": mark})
    plt.close(figure)
    target = f"/figures/{path.name}"
    myst = (
        f"````{{figure}} {target}\n:alt: {json.dumps(_one_line(alt), ensure_ascii=False)}\n\n"
        f"{_one_line(caption)} {{download}}`PNG <{target}>`\n````"
    )
    png = base64.b64encode(path.read_bytes()).decode()
    display({"image/png": png, "text/plain": alt}, metadata={"myst": myst}, raw=True)


def show_table(
    frame: pd.DataFrame, path: Path, caption: str, formats: Formats, fold: bool | None
) -> None:
    """Show a table, with a link to the copy of it at `path`."""
    markup = _html(frame, formats)
    body = f"```{{raw}} html\n{markup}\n```\n{{download}}`CSV </tables/{path.name}>`"
    if fold or (fold is None and len(frame) > FOLD_ABOVE):
        myst = f"::::{{dropdown}} {_one_line(caption)}\n:class-container: exhibit\n{body}\n::::"
    else:
        myst = f"::::{{div}} exhibit\n{_one_line(caption)}\n\n{body}\n::::"
    preview = f"<p>{html.escape(caption)}</p>{markup}"
    display({"text/html": preview}, metadata={"myst": myst}, raw=True)


def show_verdict(markdown: str, title: str) -> None:
    """The chapter's answer. The book moves it to the top of the page."""
    myst = f":::::{{admonition}} {title}\n:class: verdict\n\n{markdown.strip()}\n:::::"
    bundle = {"text/markdown": f"**{title}**\n\n{markdown.strip()}"}
    display(bundle, metadata={"myst": myst, "verdict": True}, raw=True)


def banner(source: Provenance, quick: bool, exception: str = "") -> str:
    """The line under every title, which says which data made the book."""
    simulated = source.kind == "simulated"
    subject = "The rest of this book" if exception else "This book"
    lead = f"This page shows {exception}." if exception else "Simulated data." * simulated
    words = f"**{lead}** " if lead else ""
    if simulated:
        words += (
            f"{subject} was built on a simulated stand-in for the 1991 SAR. "
            "Results on it are not facts about Britain, and do not confirm either paper."
        )
    else:
        words += f"**Data{' for the other chapters' * bool(exception)}:** {text(source.name)}."
    if source.kind == "unverified":
        words += (
            " The file does not have the SAR's published counts, so do not take results on it"
            " as facts about Britain, or as a check of either paper."
        )
    if quick:
        words += " **Quick build:** fewer draws and samples than the papers' designs."
    return f":::{{div}} data-banner {source.kind}\n{words}\n:::"


def write_csv(frame: pd.DataFrame, path: Path, data: str, digits: int = 10) -> None:
    """Write a result with a column that names the data, and no cell that a spreadsheet runs."""
    flat = frame.copy()
    flat.columns = pd.Index([_heading(column) for column in frame.columns])
    if _has_labels(frame):
        flat = flat.reset_index(allow_duplicates=True)
    if "data" not in flat:
        flat.insert(0, "data", data)
    flat = flat.astype(object).map(_inert, digits=digits)
    flat.columns = pd.Index([_inert(column, digits) for column in flat.columns])
    flat.to_csv(path, index=False, lineterminator="\n")


def _inert(cell: object, digits: int) -> object:
    if isinstance(cell, float):
        return cell if cell.is_integer() else float(f"{cell:.{digits}g}")
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def _heading(column: object) -> str:
    return (
        ": ".join(str(p) for p in column if p != "") if isinstance(column, tuple) else str(column)
    )


def _has_labels(frame: pd.DataFrame) -> bool:
    unnamed = frame.index.names == [None]
    return not (unnamed and pd.api.types.is_integer_dtype(frame.index))


def _html(frame: pd.DataFrame, formats: Formats) -> str:
    table = frame.astype(object)
    for position, column in enumerate(frame.columns):
        spec = formats if isinstance(formats, str) else formats.get(column)
        table.isetitem(position, [_cell(value, spec) for value in table.iloc[:, position]])
    labelled = _has_labels(frame)
    if labelled and frame.columns.nlevels == 1:  # one header row, not pandas' two
        names = [name or "" for name in frame.index.names]
        table = table.reset_index(names=names, allow_duplicates=True).rename_axis(columns=None)
        labelled = False
    with pd.option_context("display.max_colwidth", None):
        markup = table.to_html(index=labelled, border=0, justify="left")
    for rating, colour in style.SEVERITY.items():
        cell = f'<td class="rating" style="background:{colour}">{rating}'
        markup = markup.replace(f"<td>{rating}", cell)
    markup = re.sub(r"<td>(?=[−+]?[\d,.]+%?</td>|–</td>)", '<td class="number">', markup)
    markup = re.sub(r"<(t[dh])>(?=[^<\s]{1,20}<)", r'<\1 class="word">', markup)
    markup = re.sub(r"<td>(?=[^<]{45})", '<td class="long">', markup)
    return f'<div class="scroll" tabindex="0">{markup}</div>'


def _cell(value: object, spec: str | None) -> str:
    if value is None or pd.isna(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return number(value, spec or ".3f") if isinstance(value, float) else str(value)


def _one_line(words: str) -> str:
    return " ".join(words.split())
