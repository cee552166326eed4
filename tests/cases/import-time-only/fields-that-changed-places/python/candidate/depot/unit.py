from typing import NamedTuple


class Crate(NamedTuple):
    depth: int
    width: int
