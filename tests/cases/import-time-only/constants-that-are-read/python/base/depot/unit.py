DIRECT = 2
DERIVED = 2
DEFAULT = 2
MEMBER = 2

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
