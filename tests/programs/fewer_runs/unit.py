import functools


@functools.cache
def shelves():
    return [1, 2]


@functools.cache
def is_open():
    return True


def sizes():
    return [3, 4]


def is_bulk(count):
    return count > 5


def price(count):
    if count is None or count < 0:
        return 0
    if is_bulk(count):
        count -= 1
    return count
