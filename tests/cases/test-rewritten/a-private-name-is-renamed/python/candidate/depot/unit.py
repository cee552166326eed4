def _charge(count):
    return count * 2


def price(count):
    return _charge(count)
