def total(items):
    return sum(items)


def is_large(count):
    return count > 9


def ships(paid, held):
    free = not held
    return paid and free


def label(name):
    return name or "none"
