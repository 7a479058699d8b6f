"""Bytes become text."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import IO

import charset_normalizer

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""The first that fits is taken, since a table has too little prose to be judged by its language."""
BLOCK = 1 << 16


def decode(stored: bytes) -> str:
    return stored.decode(_encoding(stored))


def lines(file: IO[bytes]) -> Iterator[str]:
    """A file's lines. Its encoding shows only where it stops being ASCII, however late that is."""

    def stretches() -> Iterator[IO[str]]:
        while (block := file.read(BLOCK) + file.readline()) and block.isascii():
            yield io.TextIOWrapper(io.BytesIO(block), "ascii")
        if block:
            file.seek(file.tell() - len(block))
            # In UTF-16, the block stops halfway through its line end.
            yield io.TextIOWrapper(file, _encoding(block + b"\0" * (len(block) % 2)))

    return chain.from_iterable(stretches())


def _encoding(stored: bytes) -> str:
    fitting = charset_normalizer.from_bytes(
        stored, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    return min((fit.encoding for fit in fitting), key=ENCODINGS.index).replace("_8", "_8_sig")
