from depot import stock

seen = []


def test_first():
    seen.append(stock.total([1, 2]))


def test_second():
    assert seen == [3]
