SHELVES = []


def shelves():
    return list(SHELVES)
