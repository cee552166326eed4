from depot import unit


def test_fee():
    assert unit.fee(0) == 1


def test_two():
    assert unit.fee(2) == 4
