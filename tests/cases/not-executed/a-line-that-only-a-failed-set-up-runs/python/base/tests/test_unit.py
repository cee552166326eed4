import pytest
from depot.unit import size


@pytest.fixture
def checked():
    assert size() == 4


def test_size(checked):
    pass
