class Shelf:
    size = 1


def tag(shelf):
    return shelf.colour


def find(name) -> Shelf:
    return Shelf()


def size(name):
    return find(name).size
