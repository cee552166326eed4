def total(items):
    return sum(items) if items else 0


def is_large(count):
    return count and count > 9


def ships(paid, held):
    return paid and not held


def label(name):
    return name if name else "none"
