from enum import Enum
from typing import assert_never


class Size(Enum):
    SMALL = 1
    LARGE = 2


def by_case(size):
    match size:
        case "small":
            return 1


def by_test(size):
    if size == "small":
        return 1


def by_member(size: Size):
    match size:
        case Size.SMALL | Size.LARGE:
            return 1
