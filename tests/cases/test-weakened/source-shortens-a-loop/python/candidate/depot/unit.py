SHELVES = [6]


def shelves():
    return list(SHELVES)
