SIZES = {"box": 6, "crate": 24}


def size(kind):
    return SIZES[kind]
