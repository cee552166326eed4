LOW = 3
RESERVE = 10


def total(counts):
    return sum(list(counts))


def is_low(count):
    return count <= LOW


def take(count, wanted):
    if wanted > count:
        raise ValueError("not enough")
    return count - wanted


def restock(count):
    batch = 12
    return count + batch
