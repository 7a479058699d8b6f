"""A model's formula, read as data: its outcome, and its terms as products of factors."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from replication.study.expressions import FUNCTIONS, expression
from replication.study.fields import Fault

LONGEST, DEEPEST, MOST_TERMS = 2000, 20, 400
NAME = r"\s*(?:`([^`]+)`|([\w.]+))\s*"
ALLOWED = (
    "may join terms only with +, * and :, and always has an intercept. A term is a variable, C(x), "
    f"arithmetic such as I(x**2), or one of the functions {', '.join(FUNCTIONS)}. "
    "Put a name that has spaces between backticks."
)


@dataclass(frozen=True)
class Factor:
    """One variable or, if there is `text`, arithmetic on some."""

    names: tuple[str, ...]
    as_categories: bool = False
    text: str = field(default="", compare=False)
    unspaced: str = ""

    def is_categorical(self, numeric: Iterable[str]) -> bool:
        return self.as_categories or self.names[0] not in numeric


Product = tuple[Factor, ...]


@lru_cache(maxsize=1000)
def parsed(formula: str) -> tuple[Factor, list[Product]]:
    """The outcome and the terms, with main effects first."""
    sides = _split(formula, "~")
    if len(sides) != 2:
        raise Fault('must be written as "outcome ~ terms".')
    return _factor(sides[0]), sorted(products(sides[1]), key=len)


def products(text: str) -> list[Product]:
    """`a * b` is `a + b + a:b`, and `:` binds more tightly."""
    for sign in "+*:":
        first, *others = _split(text, sign)
        if not others:
            continue
        found = products(first)
        for more in map(products, others):
            if len(found) * len(more) * (sign != "+") + len(found) + len(more) > MOST_TERMS:
                raise Fault(f"has too many terms to fit: over {MOST_TERMS}.")
            crossed = [tuple(dict.fromkeys(a + b)) for a in found for b in more if sign != "+"]
            every = crossed if sign == ":" else found + more + crossed
            found = list({frozenset(product): product for product in every}.values())
        return found
    if re.fullmatch(r"\(_*\)", _outline(text).strip()):
        return products(text.strip()[1:-1])
    return [(_factor(text),)]


def _factor(text: str) -> Factor:
    text = re.sub(r"(`[^`]*`)|(?<![\w.])np\.(?=\w+\()", r"\1", text).strip()
    name = re.fullmatch(NAME, text) or re.fullmatch(rf"C\({NAME}\)", text)
    if name and not text.isdigit():
        return Factor((name[1] or name[2],), text.startswith("C("))
    call = re.fullmatch(r"(\w+)\(_*\)", _outline(text))
    if not call or call[1] not in ("I", *FUNCTIONS):
        raise Fault(ALLOWED)
    text = text.removeprefix("I")
    names = tuple(expression(text).names)
    try:
        np.isfinite(expression(text)(dict.fromkeys(names, np.ones(1))))[0]
    except (TypeError, IndexError):
        raise Fault(f"has {text}, which is not arithmetic on variables.") from None
    return Factor(names, False, text, re.sub(r"[\s`]", "", text))


def _split(text: str, sign: str) -> list[str]:
    cuts = [place for place, letter in enumerate(_outline(text)) if letter == sign]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def _outline(text: str) -> str:
    """The text with `_` in place of all that is within backticks or brackets."""
    if len(text) > LONGEST:
        raise Fault(f"is over {LONGEST} characters long.")
    depth, letters = 0, []
    for letter in re.sub(r"`[^`]*`", lambda name: "_" * len(name[0]), text):
        depth -= letter == ")"
        letters.append("_" if depth else letter)
        depth += letter == "("
        if not 0 <= depth <= DEEPEST:
            break
    if depth:
        raise Fault("has brackets that do not match, or that go too deep.")
    return "".join(letters)
