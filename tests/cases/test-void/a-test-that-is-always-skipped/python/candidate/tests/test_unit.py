import pytest

from depot import unit


@pytest.mark.skip(reason="later")
def test_fee():
    assert unit.fee(5) == 15
