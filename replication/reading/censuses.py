"""The open censuses that come with the package, each named after its built-in study."""

from pathlib import Path

from replication.errors import InputError, suggestion
from replication.reading import DATA

SHIPPED = {
    path.name.removesuffix(".csv.gz"): path for path in sorted(DATA.glob("censuses/*.csv.gz"))
}


def census(name: str) -> Path:
    """The file of "ons2011" or "acs". `NOTICE.txt`, beside it, has the credit that it must keep."""
    if name not in SHIPPED:
        raise InputError(f"No census {name!r} comes with the package. {suggestion(name, SHIPPED)}")
    return SHIPPED[name]
