from typing import NamedTuple


class Crate(NamedTuple):
    width: int
    depth: int = 9
