import enum


class Size(enum.Enum):
    SMALL = 1
    LARGE = 2


class Shelf:
    def __init__(self):
        self.width = 3

    def room(self):
        return 1
