from dataclasses import dataclass


@dataclass
class Crate:
    count: int


class Shelf:
    size = 1


def refill(crate: Crate, shelf: Shelf):
    crate.count = 5
    crate.count += 1
    shelf.size = 2
