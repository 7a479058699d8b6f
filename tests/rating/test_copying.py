import pytest

from replication.rating.copying import call_out


@pytest.mark.parametrize(
    ("copied", "by_cart", "reason"),
    [
        (0.51, 0.4, "more than half"),
        (0.51, 0.9, "more than half"),
        (0.5, 0.25, ""),
        (0.21, 0.1, "more than twice as many as CART copies"),
        (0.2, 0.1, ""),
        (0.001, 0.0, "more than twice as many as CART copies"),
        (0.0, 0.0, ""),
        (None, None, ""),
    ],
)
def test_a_release_is_called_out_above_one_half_or_twice_carts_share(copied, by_cart, reason):
    assert call_out(copied, by_cart) == reason
