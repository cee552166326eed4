from tests.wanted import FEE
from depot import unit


def test_fee():
    assert unit.fee(5) == FEE
