"""Derives other inputs from one that a test gave: of the types that were seen, and one argument at a time."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from . import plan
from .observation import Observation, has_owner, parameters
from .texts import SECRETS, show, without_secrets

# For each function, in one process.
MOST_SEEDS = 40
SEEDS_OF_ONE_SHAPE = 2
MOST_INPUTS = 100
MOST_REMEMBERED = 10
LEFT_OUT = object()


class Input(NamedTuple):
    # It is the same for both versions, whatever they call their parameters.
    # It is empty for the test's own input.
    label: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


_shapes: dict[int, Counter[tuple[object, ...]]] = {}
_inputs_seen: set[tuple[int, object]] = set()
# For each function and parameter, the values that other calls gave it.
_given: dict[tuple[int, str], dict[str, Any]] = {}


def is_novel(observation: Observation) -> bool:
    """Whether the input is unlike those so far. Both versions must agree, so only it can decide."""
    leaves = observation.before.public
    shape = tuple(
        (path, _kind_of(text)) for path, text in leaves.items() if path.count(".") + path.count("[") <= 2
    )
    shapes = _shapes.setdefault(observation.number, Counter())
    whole = (observation.number, tuple(leaves.items()))
    if whole in _inputs_seen or shapes[shape] >= SEEDS_OF_ONE_SHAPE or sum(shapes.values()) >= MOST_SEEDS:
        return False
    _inputs_seen.add(whole)
    shapes[shape] += 1
    return True


def _kind_of(text: str) -> str:
    if text[:1].isdigit() or text[:1] == "-":
        return "number"
    return text.partition("'")[0].partition('"')[0].partition(" ")[0]


def _named(observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[tuple[str, Any]]:
    names = chain(parameters(observation.function), (f"*{place}" for place in range(len(args))))
    return [*zip(names, args), *kwargs.items()]


def remember(observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    for name, value in _named(observation, args, kwargs)[has_owner(observation.function) :]:
        others = _given.setdefault((observation.number, name), {})
        if len(others) < MOST_REMEMBERED or all(type(other) is not type(value) for other in others.values()):
            others.setdefault(show(value), value)


def _mixed(*streams: Any) -> Iterator[Any]:
    """Takes from each in turn, so that a limit cuts none off."""
    rounds = zip_longest(*streams, fillvalue=_mixed)
    return (item for item in chain.from_iterable(rounds) if item is not _mixed)


def _numbers(value: float, constants: list[Any]) -> Iterator[Any]:
    edges = [number for number in constants if type(number) in (int, type(value))]
    kind = type(value)
    yield from (kind(edge + step) for edge in edges[:3] for step in (0, 1, -1))
    yield from (kind(0), kind(1), value + 1, value - 1, kind(-1), kind(2), -value, value * 2)
    yield from (kind(edge + step) for edge in edges[3:] for step in (0, 1, -1))
    if kind is float:
        yield value + 0.5
    # Code that speaks of truth values may tell them from the numbers that they equal.
    yield from (truth for truth in constants if type(truth) is bool)


def _texts(value: str, constants: list[Any]) -> Iterator[str]:
    words = [word for word in constants if type(word) is str and word]
    lengths = [
        size + step for size in constants if type(size) is int and 1 < size < 300 for step in (0, 1, -1)
    ]
    edits = ("", value[:-1], value[1:], value[:1], value + "x", value.swapcase(), f" {value} ", value * 2)
    joined = (text for word in words for text in (word, value + word, word + value))
    yield from _mixed(edits, joined, (((value or "x") * size)[:size] for size in lengths))


def _near(value: Any, constants: list[Any], depth: int = 0) -> Iterator[Any]:
    kind = type(value)
    # A secret that is a little off would no longer be known for one.
    if kind in (int, float, str, bytes) and SECRETS and without_secrets(repr(value)) != repr(value):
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
        yield from _mixed(
            resized, *(_with_item(value, place, constants, depth) for place in range(min(len(value), 3)))
        )
    elif kind is dict and depth < 3 and len(value) < 1000:
        keys = list(value)[:5]
        smaller = [{}, *({other: item for other, item in value.items() if other is not key} for key in keys)]
        yield from _mixed(smaller, *(_with_item(value, key, constants, depth) for key in keys))
    elif kind in (set, frozenset):
        yield from (kind(), kind(sorted(value, key=show)[:1]))


def _with_item(whole: Any, place: Any, constants: list[Any], depth: int) -> Iterator[Any]:
    for item in islice(_near(whole[place], constants, depth + 1), 12):
        copy = dict(whole) if type(whole) is dict else list(whole)
        copy[place] = item
        yield type(whole)(copy)


def inputs(observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[Input]:
    """The test's own input comes first, twice. Nothing is computed until a fork asks for it."""
    number, function = observation.number, observation.function
    constants = plan["functions"][number]["constants"]
    signature = inspect.signature(function).parameters
    defaults = {name: each.default for name, each in signature.items() if each.default is not each.empty}

    def replacing(place: int | str, name: str, own: Any) -> Iterator[Input]:
        seen = list(_given.get((number, name), {}).values())
        may_be_left_out = (
            name in defaults and own is not LEFT_OUT and (place == name or place == len(args) - 1)
        )
        like = defaults.get(name) if own is LEFT_OUT or own is None else own
        if like is None:
            like = next((other for other in seen if other is not None), _by_annotation(signature.get(name)))
            seen.append(like)
        for value in _mixed([LEFT_OUT] * may_be_left_out, _near(like, constants), seen):
            label = f"{place}={'left out' if value is LEFT_OUT else show(value)}"
            kept = [] if value is LEFT_OUT else [value]
            if isinstance(place, int):
                yield Input(label, (*args[:place], *kept, *args[place + 1 :]), kwargs)
            else:
                others = {key: item for key, item in kwargs.items() if key != place}
                yield Input(label, args, others | dict(zip([place], kept)))

    named = _named(observation, args, kwargs)
    places = [*range(len(args)), *kwargs]
    streams = [replacing(place, *given) for place, given in zip(places, named)][has_owner(function) :]
    taken = {name for name, _ in named}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.values())
    elsewhere = [
        name for other, name in _given if other == number and name.isidentifier() and name not in signature
    ]
    for name in [*defaults, *(elsewhere if takes_any else ())]:
        if (
            name not in taken
            and not name.startswith("_")
            and name not in parameters(function)[: function.__code__.co_posonlyargcount]
        ):
            streams.append(replacing(name, name, LEFT_OUT))
    labels = {f"{place}={show(value)}" for place, (_, value) in zip(places, named)}
    yield Input("", args, kwargs)
    yield Input("again", args, kwargs)
    for varied in islice(_mixed(*streams), MOST_INPUTS):
        if varied.label not in labels:
            labels.add(varied.label)
            yield varied


def _by_annotation(parameter: inspect.Parameter | None) -> Any:
    """A value for a parameter that has only ever been None."""
    annotation = getattr(parameter, "annotation", "")
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    members = text.replace("typing.", "").removeprefix("Optional[").removesuffix("]").split(" | ")
    samples = {"int": 2, "float": 2.5, "str": "x", "bytes": b"x", "bool": True}
    return next((samples[member] for member in members if member in samples), None)
