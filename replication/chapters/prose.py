"""Computed prose: Jinja templates of MyST Markdown, in which every value stays text."""

import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import jinja2.ext
import pandas as pd
from IPython.display import display
from markupsafe import Markup

from replication.chapters.run import OUTSIDE
from replication.scoring.equivalence import percent


def say(template: str, /, **values: Any) -> None:
    """Put prose on the page. `book/guide/contributing.md` lists the filters."""
    display({"text/markdown": render(template, **values)}, raw=True)


def render(template: str, /, **values: Any) -> Markup:
    """`template` is the text of one, or the name of a file in `templates/`."""
    is_file = re.fullmatch(r"[\w-]+\.md", template)
    load = TEMPLATES.get_template if is_file else TEMPLATES.from_string
    return Markup(load(template).render(values).strip())


def plain(template: str, /, **values: Any) -> str:
    """On one line and without its Markdown, for alt text and result files."""
    return " ".join(re.sub(r"\\(.)|`|\*\*", r"\1", str(render(template, **values))).split())


def text(value: object) -> str:
    """A label or title, escaped so that Markdown, HTML, maths and roles cannot act on it."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r"\s+", " ", str(value)))


def number(value: Any, spec: str = ".2f") -> Markup:
    """With a true minus sign, and never as "−0.00"."""
    if pd.isna(value):
        return Markup("undefined")
    unsigned_zero = re.sub(r"^([+ ]?)(?=,?\.\d+[f%]$)", r"\1z", spec)
    return Markup(format(value, unsigned_zero).replace("-", "−"))


def _count(n: float, noun: str, plural: str = "") -> str:
    return f"{n:,.0f} {noun if n == 1 else plural or noun + 's'}"


def _listing(items: Iterable[object], conjunction: str = "and") -> Markup:
    """As "a, b and c", or "none". The body of a `filter` block has an item on each line."""
    if isinstance(items, Markup):
        items = [line.strip() for line in items.splitlines() if line.strip()]
    *rest, last = [_shown(item) for item in items] or [Markup("none")]
    return Markup(f"{', '.join(rest)} {conjunction} {last}" if rest else last)


def _method(name: str) -> Markup:
    if not re.fullmatch(r"[\w +.-]+", name):
        return Markup(f"“{text(name)}”")
    return Markup("your synthetic data" if name == OUTSIDE else f"`{name}`")


def _shown(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Real) or value is None or value is pd.NA:
        return number(value, "," if isinstance(value, Integral) else ".2f")
    return Markup(text(value))


class _TagLines(jinja2.ext.Extension):
    """A line that holds only tags leaves nothing behind, so it cannot break a paragraph."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ *((?:\{%(?:(?!%\}).)*%\})+)\n", r"\1", source)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("replication.chapters"),
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    # Asking for the context stops Jinja from escaping constants itself, as HTML.
    finalize=jinja2.pass_context(lambda _, value: _shown(value)),
    extensions=[_TagLines],
)
TEMPLATES.tests["known"] = pd.notna
TEMPLATES.filters |= {"number": number, "percent": percent, "count": _count}
TEMPLATES.filters |= {"listing": _listing, "method": _method}
TEMPLATES.globals["words"] = TEMPLATES.get_template("words.md").module
