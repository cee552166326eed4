def fee(count):
    return count * 2


def price(count):
    return fee(count)
