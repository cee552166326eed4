SHADOWED = 2
SKIPPED = 2
DERIVED = 2

TWICE = DERIVED * 2


def shadowed(SHADOWED=1):
    return SHADOWED


def skipped(x=1):
    return x or SKIPPED
