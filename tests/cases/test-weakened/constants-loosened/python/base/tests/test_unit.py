import pytest

from depot.stock import restock, take

MARGIN = 0.001
COUNTS = [1, 2, 3]


def test_margin():
    assert abs(restock(1) - 13) < MARGIN


def test_table():
    for count in COUNTS:
        assert take(count, 1) == count - 1
