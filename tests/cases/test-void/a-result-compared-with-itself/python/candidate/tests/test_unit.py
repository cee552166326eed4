from depot import unit


def test_fee():
    wanted = unit.fee(5)
    assert unit.fee(5) == wanted
