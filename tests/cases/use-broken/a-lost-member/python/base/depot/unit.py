import enum


class Size(enum.Enum):
    SMALL = 1
    BIG = 2


class Shelf:
    def __init__(self):
        self.depth = 3

    def free(self):
        return 1
