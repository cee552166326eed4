from dataclasses import dataclass


@dataclass
class Crate:
    count: int


def weigh(count, each):
    return count


def label(text, loud=False):
    return text
