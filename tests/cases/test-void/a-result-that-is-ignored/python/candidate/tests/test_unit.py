from depot import unit


def test_fee():
    unit.fee(5)
