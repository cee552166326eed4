from depot import unit


def size():
    return unit.SIZE
