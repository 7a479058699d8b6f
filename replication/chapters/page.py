"""A chapter's figures, tables and verdict.

Each is displayed for Jupyter, and carries the MyST that the book shows in its place.
"""

import base64
import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from replication.chapters.plots import style
from replication.chapters.prose import number, plain, render
from replication.chapters.results import Results, has_labels
from replication.errors import InputError
from replication.rating.severity import SEVERITY

FOLD_ABOVE = 16
"""A table with more rows than this starts folded."""

Formats = str | Mapping[Any, str]


@dataclass(frozen=True)
class Page:
    """Captions, alt text and verdicts are templates, filled in from `values`.

    Give an exhibit a `source` only if this run's data had no part in it.
    """

    results: Results

    def figure(
        self, figure: Figure, name: str, caption: str, alt: str, source: str = "", **values: Any
    ) -> None:
        """Show and save a figure, marked so that a copy still says which data made it."""
        data = self.results.original.source
        simulated = "SIMULATED DATA: not a fact about Britain" if data.kind == "simulated" else ""
        mark, path = source or simulated or f"Data: {data.name}", self.results.file(name, "png")
        strip = 0.22 / figure.get_figheight()
        figure.set_dpi(style.DPI)
        ConstrainedLayoutEngine(rect=(0, strip, 1, 1 - strip)).execute(figure)
        # With no engine left on the figure, saving does not lay it out again.
        with plt.rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)
        figure.text(0.995, 0.25 * strip, mark, ha="right", va="bottom", size=8, color=style.RED)
        FigureCanvasAgg(figure).print_png(path, metadata={"Software": None, "Description": mark})
        plt.close(figure)
        target, alt = f"/figures/{path.name}", plain(alt, **values)
        myst = (
            f"````{{figure}} {target}\n:alt: {json.dumps(alt, ensure_ascii=False)}\n\n"
            f"{_one_line(caption, values)} {{download}}`PNG <{target}>`\n````"
        )
        png = base64.b64encode(path.read_bytes()).decode()
        display({"image/png": png, "text/plain": alt}, metadata={"myst": myst}, raw=True)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        formats: Formats = ".3f",
        fold: bool | None = None,
        source: str = "",
        links: Mapping[str, str] | None = None,
        front: bool = False,
        **values: Any,
    ) -> None:
        """Show a table, with a CSV to download. `formats` is one format, or one for each column.

        `links` gives the address that a cell's text leads to. With `front`, the book moves the
        table up to follow the verdict.
        """
        people, _, data = self.results.original
        if data.protected and not has_labels(frame) and {*frame} <= {*people}:
            raise InputError(f"The table {name!r} looks like records, which no page may show.")
        path, markup = self.results.file(name, "csv"), _html(frame, formats)
        for label, address in (links or {}).items():
            words = html.escape(label, quote=False)
            link = f'><a href="{html.escape(address)}">{words}</a></td>'
            markup = markup.replace(f">{words}</td>", link)
        self.results.export(frame, path, source)
        body = f"```{{raw}} html\n{markup}\n```\n{{download}}`CSV </tables/{path.name}>`"
        heading = _one_line(caption, values)
        if fold or (fold is None and len(frame) > FOLD_ABOVE):
            myst = f"::::{{dropdown}} {heading}\n:class-container: exhibit\n{body}\n::::"
        else:
            myst = f"::::{{div}} exhibit\n{heading}\n\n{body}\n::::"
        preview = f"<p>{html.escape(plain(caption, **values))}</p>{markup}"
        metadata = {"myst": myst, "front": True} if front else {"myst": myst}
        display({"text/html": preview}, metadata=metadata, raw=True)

    def verdict(self, template: str, /, title: str = "", **values: Any) -> None:
        """The answer, which the book moves to the top. Give `title` if it rests on no data."""
        scopes = {"simulated": "about the simulation, not about Britain", "open": "on real records"}
        scope = scopes.get(self.results.original.source.kind, "on these data")
        title, words = title or f"The answer, {scope}", render(template, **values)
        myst = f":::::{{admonition}} {title}\n:class: verdict\n\n{words}\n:::::"
        bundle = {"text/markdown": f"**{title}**\n\n{words}"}
        display(bundle, metadata={"myst": myst, "verdict": True}, raw=True)


def _html(frame: pd.DataFrame, formats: Formats) -> str:
    table = frame.astype(object)
    for position, column in enumerate(frame.columns):
        spec = formats if isinstance(formats, str) else formats.get(column, ".3f")
        table.isetitem(position, [_cell(value, spec) for value in table.iloc[:, position]])
    labelled = has_labels(frame)
    if labelled and frame.columns.nlevels == 1:  # one header row, not pandas' two
        names = [name or "" for name in frame.index.names]
        table = table.reset_index(names=names, allow_duplicates=True).rename_axis(columns=None)
        labelled = False
    with pd.option_context("display.max_colwidth", None):
        markup = table.to_html(index=labelled, border=0, justify="left")
    if SEVERITY in list(frame.dtypes):
        for rating, colour in style.SEVERITY.items():
            cell = f'<td class="rating" style="background:{colour}">{rating}<'
            markup = markup.replace(f"<td>{rating}<", cell)
    markup = re.sub(r"<td>(?=[−+]?[\d,.]+%?</td>|–</td>)", '<td class="number">', markup)
    markup = re.sub(r"<(t[dh])>(?=[^<\s]{1,20}<)", r'<\1 class="word">', markup)
    markup = re.sub(r"<td>(?=[^<]{45})", '<td class="long">', markup)
    return f'<div class="scroll" tabindex="0">{markup}</div>'


def _cell(value: object, spec: str) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return str(number(value, "," if isinstance(value, int) else spec))
    return str(value)


def _one_line(template: str, values: Mapping[str, Any]) -> str:
    return " ".join(render(template, **values).split())
