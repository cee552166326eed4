from depot import unit


def test_fee():
    assert unit.fee(5) == 15
