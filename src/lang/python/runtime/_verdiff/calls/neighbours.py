"""Gives values of one type that lie near a value: its edges, and those that the code's constants suggest."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from .texts import SECRETS, show, without_secrets

MOST_LENGTHS = 26


def mixed(*streams: Any) -> Iterator[Any]:
    """Takes from each in turn, so that a limit cuts none off."""
    rounds = zip_longest(*streams, fillvalue=mixed)
    return (item for item in chain.from_iterable(rounds) if item is not mixed)


def _numbers(value: float, constants: list[Any]) -> Iterator[Any]:
    edges = [number for number in constants if type(number) in (int, type(value))]
    kind = type(value)
    # Code that speaks of truth values may tell them from the numbers that they equal.
    yield from (truth for truth in constants[:3] if type(truth) is bool)
    yield from (kind(edge + step) for edge in edges[:3] for step in (0, 1, -1))
    yield from (kind(0), kind(1), value + 1, value - 1, kind(-1), kind(2), -value, value * 2)
    yield from (kind(edge + step) for edge in edges[3:] for step in (0, 1, -1))
    if kind is float:
        yield value + 0.5


def _texts(value: str, constants: list[Any]) -> Iterator[str]:
    words = [word for word in constants if type(word) is str and word]
    lengths = [
        size + step for size in constants if type(size) is int and 1 < size < 300 for step in (0, 1, -1)
    ]
    edits = (
        *("", value[:-1], value[1:], value + "x", value + "é", value[:1]),
        *(value.swapcase(), f" {value} ", value * 2),
    )
    joined = (text for word in words for text in (word, value + word, word + value))
    yield from mixed(edits, joined, (((value or "x") * size)[:size] for size in lengths))


def of_other_lengths(value: Any) -> Iterator[Any]:
    """A threshold on a length need not be written in the code."""
    if type(value) in (str, bytes, list) and value and not _holds_a_secret(value):
        yield from ((value * size)[:size] for size in range(2, MOST_LENGTHS) if len(value) < 1000)


def _holds_a_secret(value: Any) -> bool:
    """A secret that is a little off would no longer be known for one."""
    is_plain = type(value) in (int, float, str, bytes)
    return is_plain and bool(SECRETS) and without_secrets(repr(value)) != repr(value)


def near(value: Any, constants: list[Any], depth: int = 0) -> Iterator[Any]:
    kind = type(value)
    if _holds_a_secret(value):
        return
    if kind is bool:
        yield not value
    elif kind in (int, float):
        yield from _numbers(value, constants)
    elif kind is str:
        yield from _texts(value, constants)
    elif kind is bytes:
        yield from (text.encode("latin-1", "replace") for text in _texts(value.decode("latin-1"), constants))
    elif kind in (list, tuple) and depth < 3 and len(value) < 1000:
        # A tuple of mixed types is a record, and keeps its length.
        is_record = kind is tuple and len({*map(type, value)}) > 1
        resized = () if is_record else (value[:0], value[:1], value[:-1], value[::-1], value + value[-1:])
        yield from mixed(
            resized, *(_with_item(value, place, constants, depth) for place in range(min(len(value), 3)))
        )
    elif kind is dict and depth < 3 and len(value) < 1000:
        keys = list(value)[:5]
        smaller = [{}, *({other: item for other, item in value.items() if other is not key} for key in keys)]
        larger = [{**value, "other": value[key]} for key in keys[:1] if type(key) is str]
        yield from mixed([*larger, *smaller], *(_with_item(value, key, constants, depth) for key in keys))
    elif kind in (set, frozenset):
        yield from (kind(), kind(sorted(value, key=show)[:1]))


def _with_item(whole: Any, place: Any, constants: list[Any], depth: int) -> Iterator[Any]:
    for item in islice(near(whole[place], constants, depth + 1), 12):
        copy = dict(whole) if type(whole) is dict else list(whole)
        copy[place] = item
        yield type(whole)(copy)
