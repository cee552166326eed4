from depot import stock


def boxes(count):
    return [1] * count


def test_fee():
    assert stock.total(boxes(2)) == 2
