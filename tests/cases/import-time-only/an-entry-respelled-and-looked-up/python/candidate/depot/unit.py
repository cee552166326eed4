SIZES = {"box": 2 * 3, "crate": 24}


def size(kind):
    return SIZES[kind]
