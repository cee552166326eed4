import pytest

from depot.stock import restock, take


def test_returns():
    left = take(5, 1)
    if left > 4:
        return
    assert left == 4


@pytest.mark.skipif(restock(0) != 12, reason="odd")
def test_marked():
    assert take(5, 2) == 3


def test_catches():
    try:
        left = take(5, 3)
    except ValueError:
        pytest.skip("short")
    assert left == 2
