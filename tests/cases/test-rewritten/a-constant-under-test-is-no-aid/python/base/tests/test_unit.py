from depot.rates import RATE
from depot import unit


def test_fee():
    assert RATE == 2
