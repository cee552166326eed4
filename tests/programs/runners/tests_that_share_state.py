from depot import stock


def test_a():
    stock.total([1])


def test_b():
    assert stock.LOW == 3
