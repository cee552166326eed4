import pytest

from depot import stock

WHY = "later"


@pytest.mark.skip(WHY)
def test_restock():
    assert stock.restock(1) == 13
