import pytest

from depot.stock import restock, take


def test_returns():
    left = take(5, 1)
    assert left == 4


def test_marked():
    assert take(5, 2) == 3


def test_catches():
    left = take(5, 3)
    assert left == 2
