import pytest

from depot.stock import restock, take


def test_few():
    assert restock(1) == 13


def test_many():
    assert restock(50) == 62


def test_more():
    assert restock(70) == 82
