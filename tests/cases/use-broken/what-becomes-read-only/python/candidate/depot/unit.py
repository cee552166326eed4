from dataclasses import dataclass


@dataclass(frozen=True)
class Crate:
    count: int


class Shelf:
    @property
    def size(self):
        return 1


def refill(crate: Crate, shelf: Shelf):
    crate.count = 5
    crate.count += 1
    shelf.size = 2
