from depot.guard import in_stock


def crates(count):
    return count // 6
