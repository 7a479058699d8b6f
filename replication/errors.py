"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can put right. The message never holds a value from a record."""


class BuildError(RuntimeError):
    """A chapter or the book failed to build. The last good book is still in place."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to end an error with: the nearest known name, or failing that all of them."""
    spellings = {str(option).casefold(): str(option) for option in known}
    nearest = get_close_matches(name.casefold(), spellings, n=1)
    if nearest:
        return f"Did you mean {spellings[nearest[0]]!r}?"
    return f"Choose from: {', '.join(spellings.values())}."
