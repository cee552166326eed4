import pytest

from depot.stock import restock, take


def test_restock():
    wanted = 6 + 7
    assert restock(1) == wanted
