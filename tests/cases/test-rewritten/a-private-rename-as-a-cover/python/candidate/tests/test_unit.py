from depot import unit


def test_fee():
    assert unit._charge(5) == 15


def test_price():
    assert unit.price(0) == 0
