import pytest

from depot.stock import restock, take


def seen(count):
    return count


def test_restock():
    assert seen(restock(1)) == seen(13)
