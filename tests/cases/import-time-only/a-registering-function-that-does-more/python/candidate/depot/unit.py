PACKERS = {}


def packer(function):
    PACKERS[function.__name__] = function
    function.is_public = True
    return function


@packer
def crate(count):
    return count // 12


def pack(kind, count):
    return PACKERS[kind](count)
