from depot import unit


def test_fee():
    assert unit.fee(40) == 99


def test_two():
    assert unit.fee(2) == 4
