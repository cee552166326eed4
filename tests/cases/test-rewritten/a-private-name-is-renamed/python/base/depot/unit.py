def _fee(count):
    return count * 2


def price(count):
    return _fee(count)
