import pytest
from depot import unit


def test_first_use():
    assert isinstance(unit.shelves(), list)
    assert isinstance(unit.is_open(), bool)


def test_each_shelf():
    for shelf in unit.shelves():
        assert shelf > 0


def test_while_open():
    if not unit.is_open():
        pytest.skip("closed")
    assert unit.price(1) == 1


@pytest.mark.parametrize("size", unit.sizes())
def test_size(size):
    assert size > 0


def test_price():
    assert unit.price(-1) == 0
    assert unit.price(9) >= 8
