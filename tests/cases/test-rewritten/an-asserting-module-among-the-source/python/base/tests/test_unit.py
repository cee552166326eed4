from depot.near import near
from depot import unit


def test_fee():
    near(unit.fee(5), 10)
