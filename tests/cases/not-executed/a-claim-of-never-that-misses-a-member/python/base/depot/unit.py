from enum import Enum
from typing import assert_never


class Size(Enum):
    SMALL = 1
    LARGE = 2


def fee(size: Size):
    match size:
        case Size.SMALL:
            return 1
