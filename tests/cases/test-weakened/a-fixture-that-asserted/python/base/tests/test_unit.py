import pytest

from depot.stock import total


@pytest.fixture(autouse=True)
def deleted():
    yield
    assert total([1]) == 1


@pytest.fixture(autouse=True)
def old_name():
    yield
    assert total([2]) == 2


def test_total():
    assert total([0]) == 0
