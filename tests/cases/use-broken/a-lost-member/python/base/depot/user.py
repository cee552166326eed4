from depot import unit


class ColdShelf(unit.Shelf):
    def is_full(self):
        return self.free() == 0


def spare():
    return unit.Shelf().free()


def biggest():
    return unit.Size.BIG


def deep(top_shelf):
    return top_shelf.depth > 2
