LOW = 3
RESERVE = 10


def total(counts):
    return sum(counts)


def is_low(count):
    return count <= LOW


def take(count, wanted):
    return count - wanted


def restock(count):
    batch = 12
    return count + batch
