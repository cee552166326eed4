import depot.unit


def trucks(count):
    return depot.unit.pallets(count) // 8


def vans(count):
    if count:
        from depot.unit import pallets

        return pallets(count)
