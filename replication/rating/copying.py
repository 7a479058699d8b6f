"""When a release holds so many of the original's unique records that it must be called out."""

MOST_COPIED = 0.5
TIMES_CART = 2


def call_out(copied: float | None, by_cart: float | None) -> str:
    """Why a release is called out, or "" if it is not.

    Both are `copied_uniques` scores on the same original, so None if it has no unique records.
    """
    if copied is None:
        return ""
    if copied > MOST_COPIED:
        return "more than half"
    if by_cart is not None and copied > TIMES_CART * by_cart:
        return "more than twice as many as CART copies"
    return ""
