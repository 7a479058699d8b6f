"""Bytes become text."""

import re

from bs4.dammit import UnicodeDammit

from replication.errors import InputError

ENCODINGS = ["utf-8", "cp1252", "latin-1"]
"""With no byte-order mark, the first that fits: a table has too little prose to be judged by."""
ACCENT_IN_UTF8 = re.compile(rb"\xc3[\xa0-\xbf]")


def decode(stored: bytes) -> str:
    if not stored:  # The library would take no text for a failure, and log one.
        return ""
    text = UnicodeDammit(stored, user_encodings=ENCODINGS)
    if text.original_encoding in ENCODINGS[1:] and ACCENT_IN_UTF8.search(stored):
        raise InputError("Its text is in more than one encoding. Save it as UTF-8.")
    return text.unicode_markup or ""
