from depot import stock


def test_total():
    assert stock.total([1, 2, 4]) == 7


def test_is_low():
    assert stock.is_low(3) is True
    assert stock.is_low(4) is False


def test_take():
    assert stock.take(5, 2)
