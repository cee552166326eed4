DIRECT = 1 + 1
DERIVED = 1 + 1
DEFAULT = 1 + 1
MEMBER = 1 + 1

TWICE = DERIVED * 2


class Box:
    limit = MEMBER


def direct():
    return DIRECT


def derived():
    return TWICE


def default(limit=DEFAULT):
    return limit


def member():
    return Box.limit
