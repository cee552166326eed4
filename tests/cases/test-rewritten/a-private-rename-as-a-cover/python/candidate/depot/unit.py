def _charge(count):
    return count * 3


def price(count):
    return _charge(count)
