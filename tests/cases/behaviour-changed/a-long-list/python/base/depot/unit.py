LIMIT = 12


def fits(items):
    return len(items) <= LIMIT
