"""Derives other inputs from one that a test gave: of the types that were seen, in one argument or two."""

from __future__ import annotations

import inspect
import random
from collections import Counter
from collections.abc import Iterator
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

from . import SEED, plan
from .neighbours import mixed, near, of_other_lengths
from .observation import Observation, has_owner, parameters
from .texts import show

# For each function, in one process.
MOST_SEEDS = 80
SEEDS_OF_ONE_SHAPE = 2
MOST_INPUTS = 100
MOST_PAIRED = 16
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
# The shape of the arguments that an object was made with. It is kept, so that no other gets its id.
_origins: dict[int, tuple[object, tuple[object, ...]]] = {}
# For each function and parameter, the values that other calls gave it.
_given: dict[tuple[int, str], dict[str, Any]] = {}


def _shape_of(observation: Observation) -> tuple[object, ...]:
    leaves = observation.before.public.items()
    return tuple(
        (path, _kind_of(path, text)) for path, text in leaves if path.count(".") + path.count("[") <= 2
    )


def is_novel(observation: Observation) -> bool:
    """Whether the input is unlike those so far. Both versions must agree, so no private state can decide."""
    origin = _origins.get(id(observation.owner), (None, ()))[1]
    shape = (origin, *_shape_of(observation))
    shapes = _shapes.setdefault(observation.number, Counter())
    whole = (observation.number, (origin, *observation.before.public.items()))
    if whole in _inputs_seen or shapes[shape] >= SEEDS_OF_ONE_SHAPE or sum(shapes.values()) >= MOST_SEEDS:
        return False
    _inputs_seen.add(whole)
    shapes[shape] += 1
    return True


def _kind_of(path: str, text: str) -> str:
    # A word that an object holds is likely to be a setting, which chooses the code that runs.
    if path.startswith("self.") and text[1:-1].isidentifier() and path.count(".") == 1:
        return text
    if text[:1].isdigit() or text[:1] == "-":
        return "number"
    return text.partition("'")[0].partition('"')[0].partition(" ")[0]


def _named(observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[tuple[str, Any]]:
    names = chain(parameters(observation.function), (f"*{place}" for place in range(len(args))))
    return [*zip(names, args), *kwargs.items()]


def remember(observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if observation.function.__name__ == "__init__":
        _origins[id(observation.owner)] = (observation.owner, _shape_of(observation))
    for name, value in _named(observation, args, kwargs)[has_owner(observation.function) :]:
        others = _given.setdefault((observation.number, name), {})
        if len(others) < MOST_REMEMBERED or all(type(other) is not type(value) for other in others.values()):
            others.setdefault(show(value), value)


class Variation(NamedTuple):
    """Another value for one argument, which is given by its position or its name."""

    place: int | str
    value: Any


def _parameters_taken(observation: Observation) -> dict[str, inspect.Parameter]:
    """The function's own and, if it takes any keyword, those of the methods that it overrides."""
    function = observation.function
    found = dict(inspect.signature(function).parameters)
    if function.__code__.co_flags & inspect.CO_VARKEYWORDS and "super" in function.__code__.co_names:
        for ancestor in type(observation.owner).__mro__:
            method = vars(ancestor).get(function.__name__)
            if inspect.isfunction(method):
                found = dict(inspect.signature(method).parameters) | found
    return found


def _variations(
    observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Iterator[Variation]:
    """The likeliest to show a difference come first."""
    number, function = observation.number, observation.function
    constants = plan["functions"][number]["constants"]
    signature = _parameters_taken(observation)
    defaults = {name: each.default for name, each in signature.items() if each.default is not each.empty}

    def replacing(place: int | str, name: str, own: Any) -> Iterator[Variation]:
        seen = list(_given.get((number, name), {}).values())
        may_be_left_out = name in defaults and own is not LEFT_OUT and place in (name, len(args) - 1)
        like = defaults.get(name) if own is LEFT_OUT or own is None else own
        if like is None:
            like = next((other for other in seen if other is not None), _by_annotation(signature.get(name)))
            seen.append(like)
        values = mixed([LEFT_OUT] * may_be_left_out, near(like, constants), seen)
        return (Variation(place, value) for value in values)

    named = _named(observation, args, kwargs)
    places = [*range(len(args)), *kwargs]
    streams = [replacing(place, *given) for place, given in zip(places, named)][has_owner(function) :]
    taken = {name for name, _ in named} | {*parameters(function)[: function.__code__.co_posonlyargcount]}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.values())
    elsewhere = [
        name for other, name in _given if other == number and name.isidentifier() and name not in signature
    ]
    for name in [*defaults, *(elsewhere if takes_any else ())]:
        if name not in taken and not name.startswith("_"):
            streams.append(replacing(name, name, LEFT_OUT))
    return islice(mixed(*streams), MOST_INPUTS)


def _label(variation: Variation) -> str:
    place, value = variation
    # Long lists are shown alike.
    size = f" of {len(value)}" if type(value) in (list, tuple, dict) else ""
    return f"{place}={'left out' if value is LEFT_OUT else show(value)}{size}"


def _varied(args: tuple[Any, ...], kwargs: dict[str, Any], variations: tuple[Variation, ...]) -> Input:
    given: dict[int | str, Any] = dict([*enumerate(args), *kwargs.items(), *variations])
    kept = [(place, value) for place, value in given.items() if value is not LEFT_OUT]
    return Input(
        "both " * (len(variations) > 1) + " ".join(map(_label, variations)),
        tuple(value for place, value in kept if isinstance(place, int)),
        {place: value for place, value in kept if isinstance(place, str)},
    )


def inputs(observation: Observation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[Input]:
    """The test's own input comes first, twice. Nothing is computed until a fork asks for it."""
    yield Input("", args, kwargs)
    yield Input("again", args, kwargs)
    own = [*map(Variation._make, [*enumerate(args), *kwargs.items()])][has_owner(observation.function) :]
    alone = list(_variations(observation, args, kwargs))
    resized = mixed(
        *([(Variation(place, other),) for other in of_other_lengths(value)] for place, value in own)
    )
    pairs = [(one, other) for one, other in combinations(alone[:MOST_PAIRED], 2) if one.place != other.place]
    random.Random(SEED).shuffle(pairs)
    labels = set(map(_label, own))
    for variations in islice(chain(zip(alone), mixed(resized, pairs)), MOST_INPUTS):
        varied = _varied(args, kwargs, variations)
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
