from depot import unit


def test_fee():
    assert unit.charge(5) == 10


def test_price():
    assert unit.price(0) == 0
