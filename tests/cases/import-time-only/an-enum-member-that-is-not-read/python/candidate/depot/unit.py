from enum import Enum


class Size(Enum):
    SMALL = 0
    LARGE = 5


def weigh():
    return Size.SMALL
