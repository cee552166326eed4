from depot import stock


def boxes(count):
    if count < 0:
        raise ValueError(count)
    return [1] * count


def test_fee():
    assert stock.total(boxes(2)) == 2
