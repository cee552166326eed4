def charge(count):
    return count * 2


def price(count):
    return charge(count)
