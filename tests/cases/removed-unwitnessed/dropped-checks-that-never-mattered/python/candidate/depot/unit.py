def ships(paid, held):
    return paid


def first(items):
    return items[0]


def counts(items):
    return [item for item in items]


def send(box, address):
    box.append(address)
    return box
