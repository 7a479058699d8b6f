"""Computed sentences: the words that depend on a result, and text that must stay text."""

import math
import re
from collections.abc import Iterable

from IPython.display import display


def say(markdown: str) -> None:
    """Put computed MyST Markdown on the page. Pass labels from the data through `text` first."""
    display({"text/markdown": markdown.strip()}, raw=True)


def text(value: object) -> str:
    """A label or title, escaped so that Markdown, HTML, maths and roles cannot act on it."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(value).split()))


def number(value: float | None, spec: str = ".2f") -> str:
    """A formatted number with a true minus sign, or "undefined"."""
    if value is None or math.isnan(value):
        return "undefined"
    return format(value, _unsigned_zero(spec)).replace("-", "−")


def count(n: int, noun: str, plural: str = "") -> str:
    """ "1 finding", "1,200 findings"."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    """ "a, b and c"; "none" if there is nothing to list."""
    *rest, last = list(items) or ["none"]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def _unsigned_zero(spec: str) -> str:
    """The same format, but never printing "−0.00"."""
    return re.sub(r"^([+ ]?)(?=,?\.\d+[f%]$)", r"\1z", spec)
