def ships(paid, held):
    return paid


def pick(first, second):
    return second


def urgent(count, rush):
    return rush and count > 5


def is_small(size):
    return size in (1, 2)


def is_number(value):
    return isinstance(value, int) or isinstance(value, float)
