FIRM = 1
LOOSE = 1


def firm():
    return FIRM


def loose():
    return LOOSE
