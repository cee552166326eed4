PACKERS = {}


def packer(kind):
    def register(function):
        PACKERS[kind] = function
        return function

    return register


@packer("crate")
def in_crates(count):
    return count // 12


def pack(kind, count):
    return PACKERS[kind](count)
