"""A value of a study file that knows its own key, so that each refusal can name it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

from replication.errors import InputError, suggestion
from replication.reading.codes import as_code
from replication.reading.study import Code

KINDS = {str: "text in quotes", int: "a whole number", list: "a [list]", dict: "a table"}


@dataclass(frozen=True)
class Entry:
    """A value in the file, with the key that leads to it. An absent value is None."""

    value: Any
    key: str = ""

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"`{self.key}` {problem}")

    def of(self, kind: type, default: Any = None) -> Any:
        if self.value is None:
            return self.refuse("is missing.") if default is None else default
        if type(self.value) is not kind:
            self.refuse(f"must be {KINDS[kind]}.")
        return self.value

    def __getitem__(self, key: str) -> "Entry":
        return Entry(self.of(dict, {}).get(key), f"{self.key}.{key}".lstrip("."))

    def keys(self, known: Collection[str], what: str = "key") -> list[str]:
        for key in self.of(dict, {}):
            if key not in known:
                self[key].refuse(f"is not a known {what}. {suggestion(key, known)}")
        return list(self.of(dict, {}))

    def each(self, required: bool = False) -> list["Entry"]:
        if required and not self.of(list):
            self.refuse("is empty.")
        return [Entry(item, f"{self.key}[{i}]") for i, item in enumerate(self.of(list, []), 1)]

    def choice(self, options: tuple[Any, ...]) -> Any:
        """One of the options, by default the first."""
        chosen = self.of(type(options[0]), options[0])
        if chosen not in options:
            self.refuse(f"cannot be {chosen!r}. {suggestion(str(chosen), filter(None, options))}")
        return chosen

    def name(self, known: Collection[str] | None) -> str:
        name = self.of(str).strip()
        if not name:
            self.refuse("is empty.")
        if known is not None and name not in known:
            self.refuse(f"is {name!r}, which is not in `variables`. {suggestion(name, known)}")
        return name

    def names(self, known: Collection[str] | None, required: bool = False) -> tuple[str, ...]:
        names = tuple(entry.name(known) for entry in self.each(required))
        self.refuse_repeats(names)
        return names

    def refuse_repeats(self, names: Iterable[str]) -> None:
        seen = set()
        for name in names:
            if name.casefold() in seen:
                self.refuse(f"has {name!r} twice.")
            seen.add(name.casefold())

    def code(self, numeric: bool = False) -> Code:
        if numeric:
            return self.number()
        code = as_code(self.value) if isinstance(self.value, str | int | float) else None
        return self.refuse("must be a code: a number, or text in quotes.") if code is None else code

    def codes(self, numeric: bool = False) -> tuple[Code, ...]:
        return tuple(dict.fromkeys(entry.code(numeric) for entry in self.each(required=True)))

    def number(self) -> float:
        if type(self.value) not in (int, float) or self.value != self.value:
            self.refuse("must be a number, without quotes.")
        return self.value
