def fee(count):
    return count * 2


def test_fee():
    assert fee(5) == 10
