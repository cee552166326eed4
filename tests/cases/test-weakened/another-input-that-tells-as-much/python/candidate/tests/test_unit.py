import pytest

from depot.stock import restock, take


def test_restock():
    assert restock(2) == 14
