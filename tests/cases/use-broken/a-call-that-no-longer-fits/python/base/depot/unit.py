from dataclasses import dataclass


@dataclass
class Crate:
    count: int
    colour: str = "red"


def weigh(count):
    return count


def label(text, upper=False):
    return text
