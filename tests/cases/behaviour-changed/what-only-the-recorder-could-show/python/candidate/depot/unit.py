import io
from dataclasses import dataclass
from itertools import chain

_IDS = {}


def intern(name, prefix=""):
    return _IDS.setdefault(prefix + name, len(_IDS))


def _clean(word):
    return word.lower()


def words(text):
    return (_clean(word) for word in text.split())


def _cell(word):
    return word.upper()


def _cells(text):
    for word in text.split():
        yield _cell(word)


def cells(text):
    rest = _cells(text + " end")
    return chain([next(rest)], rest)


@dataclass
class Item:
    name: str
    count: int = 1


@dataclass
class Order:
    item: Item


def order(name):
    return Order(Item(name=name))


class Sheet(io.StringIO):
    def __init__(self, title):
        super().__init__(f"{title}!")
