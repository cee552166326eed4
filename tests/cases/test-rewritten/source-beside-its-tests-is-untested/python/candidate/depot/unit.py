def fee(count):
    return count * 2


def tax(count):
    return count


def test_fee():
    assert fee(5) == 10
