from depot import stock


def test_largest():
    assert stock.total([1, 2]) == 2


def test_green():
    pass
