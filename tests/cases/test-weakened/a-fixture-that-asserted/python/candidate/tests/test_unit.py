import pytest

from depot.stock import total


@pytest.fixture(autouse=True)
def new_name():
    yield
    assert total([2]) == 2


def test_total():
    assert total([0]) == 0
