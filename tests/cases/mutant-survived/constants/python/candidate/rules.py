FIRM = 2
LOOSE = 2


def firm():
    return FIRM


def loose():
    return LOOSE
