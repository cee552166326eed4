def fee(count):
    return count * 3


def test_fee():
    assert fee(5) == 15
