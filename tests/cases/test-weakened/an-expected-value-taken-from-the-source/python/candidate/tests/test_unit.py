import pytest

from depot.stock import restock, take


def test_restock():
    wanted = restock(0) + 1
    assert restock(1) == wanted
