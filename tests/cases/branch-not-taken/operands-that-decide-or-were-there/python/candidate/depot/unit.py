def ships(paid, held):
    return paid and not held


def pick(first, second):
    return first or second


def urgent(count, rush):
    return count > 5 and rush


def is_small(size):
    return size == 1 or size == 2


def is_number(value):
    return isinstance(value, (int, float))
