def ships(paid, held):
    return paid and not held


def first(items):
    return items[0] if items else None


def counts(items):
    return [item for item in items if item > 0]


def send(box, address):
    if address:
        box.append(address)
    return box
