from depot.large import SIZE


def size():
    return SIZE
