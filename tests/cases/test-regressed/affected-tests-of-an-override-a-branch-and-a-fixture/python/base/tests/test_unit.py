import pytest

from depot.stock import restock
from depot.unit import B


def test_size():
    assert B().size() == 1


@pytest.fixture(scope="module")
def full():
    return restock(0)


def test_first(full):
    assert full


def test_second(full):
    assert full == 12
