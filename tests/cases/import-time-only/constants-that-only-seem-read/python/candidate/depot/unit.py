SHADOWED = 1 + 1
SKIPPED = 1 + 1
DERIVED = 1 + 1

TWICE = DERIVED * 2


def shadowed(SHADOWED=1):
    return SHADOWED


def skipped(x=1):
    return x or SKIPPED
