from dataclasses import dataclass


@dataclass
class Crate:
    kg: int = 1
