"""How much a study may ask for. Past these, reading stops before any long work starts."""

from replication.errors import InputError

MOST_RECORDS = 200_000_000
MOST_VARIABLES = 500
MOST_CATEGORIES = 5_000


def check_records(count: int) -> None:
    if count > MOST_RECORDS:
        raise InputError(f"There are more than {MOST_RECORDS:,} records, the limit. Take a sample.")


def check_variables(count: int) -> None:
    if count > MOST_VARIABLES:
        raise InputError(
            f"There are {count:,} variables. Keep at most {MOST_VARIABLES}, the limit."
        )


def check_categories(name: object, count: int) -> None:
    if count > MOST_CATEGORIES:
        raise InputError(
            f"{name!r} has more than {MOST_CATEGORIES:,} categories, the limit. Leave it out if it "
            "is an identifier, list it in `numeric` if it is a quantity, or group its categories."
        )
