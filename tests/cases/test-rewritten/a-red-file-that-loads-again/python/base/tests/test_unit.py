from depot.unit import price


def test_fee():
    assert price(5) == 15
