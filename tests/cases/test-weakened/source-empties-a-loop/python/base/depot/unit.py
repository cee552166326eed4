SHELVES = [2, 4]


def shelves():
    return list(SHELVES)
