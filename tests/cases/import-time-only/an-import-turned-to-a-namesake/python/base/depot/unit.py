from depot.small import SIZE


def size():
    return SIZE
