from enum import Enum


class Size(Enum):
    SMALL = 0
    LARGE = 1


def weigh():
    return Size.SMALL
