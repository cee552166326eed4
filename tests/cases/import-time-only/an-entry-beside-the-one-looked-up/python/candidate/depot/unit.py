SIZES = {"box": 6, "crate": 12}


def size(kind):
    return SIZES[kind]
