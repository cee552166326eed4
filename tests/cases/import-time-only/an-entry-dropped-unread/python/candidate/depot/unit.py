SIZES = {"box": 6}


def size(kind):
    return SIZES[kind]
