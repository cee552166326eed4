class Shelf:
    size = 1


def tag(shelf: Shelf):
    return shelf.colour


def find(name) -> "Shelf | None":
    return Shelf()


def size(name):
    return find(name).size
