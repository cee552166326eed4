"""Notices any change to what the project's modules and shared fixtures hold, however deep it lies.

The garbage collector knows what every object refers to, even inside `lru_cache`. So the objects within
reach are found once, and a look at all of them is then a few calls into C.
"""

from __future__ import annotations

import gc
import os
import sys
from _thread import _local
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain
from operator import is_, length_hint
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from . import record

# Past either limit the watching stops, and every test counts as leaving something.
MOST_OBJECTS = 500_000
# All that a module holds is found anew whenever a test has altered any of it.
MOST_OBJECTS_FOUND_ANEW = 100_000
ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes, CodeType, FrameType, type(...)))
# The interpreter and the runners keep these for themselves, in modules and classes.
BOOKKEEPING = frozenset(
    (
        *("__builtins__", "__loader__", "__spec__", "__warningregistry__", "__slotnames__", "_abc_impl"),
        *("__annotations__", "__annotations_cache__", "__annotate_func__", "__annotate__"),
        *("_classSetupFailed", "_class_cleanups", "tearDown_exceptions"),
    )
)
# The objects of these packages hold the runner's own state, or caches of their own pure functions.
IGNORED_PACKAGES = frozenset(("_pytest", "pytest", "pluggy", "_verdiff", "logging", "typing", "hypothesis"))
ITERABLES: tuple[Iterable[object], ...] = ([], (), "", "é", b"", range(0), {}, {}.values(), {}.items(), set())


def _position(file: Any) -> object:
    """Where an open file stands. The runner writes to the standard streams itself."""
    return file.tell() if file.fileno() > 2 else None


# How to read the classes whose contents are no objects.
SEALED: dict[str, Callable[[Any], object]] = {
    "bytearray": bytes,
    "array": lambda array: array.tobytes(),
    "ndarray": lambda array: array.tobytes(),
    "count": repr,
    "Random": lambda random: random.getstate(),
    "BytesIO": lambda stream: stream.getvalue(),
    "StringIO": lambda stream: stream.getvalue(),
    "Connection": lambda connection: connection.total_changes,
    "generator": lambda generator: generator.gi_frame.f_lasti,
    **dict.fromkeys(
        ("BufferedReader", "BufferedWriter", "BufferedRandom", "FileIO", "TextIOWrapper"), _position
    ),
    **dict.fromkeys((type(iter(kind)).__name__ for kind in ITERABLES), length_hint),
}


def _is_the_projects(module: object) -> bool:
    if not issubclass(type(module), ModuleType):
        return False
    file = object.__getattribute__(module, "__dict__").get("__file__")
    return isinstance(file, str) and record.relative(file) is not None


def _read_sealed(value: object) -> object:
    try:
        return SEALED[type(value).__name__](value)
    except Exception:
        return None


def _members(namespace: Mapping[str, object]) -> list[object]:
    """Importing a module binds it in its package, which is no state."""
    package = namespace.get("__name__")
    return [
        value
        for name, value in list(namespace.items())
        if name not in BOOKKEEPING
        and (type(value) is not ModuleType or value is not sys.modules.get(f"{package}.{name}"))
    ]


def _thread_members(local: object) -> list[object]:
    """What a context variable or a thread's own object holds, but for an empty stack made on first use."""
    values = [local.get(None)] if isinstance(local, ContextVar) else vars(local).values()
    return [
        value for value in values if value is not None and (type(value) not in (list, dict, set) or value)
    ]


def _are_the_same(first: list[object], second: list[object]) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


class Region:
    """The objects that can be reached from one module or fixture, and from no earlier one."""

    def __init__(self, name: str, namespace: Mapping[str, object], seen: dict[int, object]) -> None:
        self.name = name
        self.namespaces = [namespace]
        # The ids of the objects that this region took.
        self.taken: list[int] = []
        self.locals: list[object] = []
        self.holders: list[object] = []
        self.tables: list[dict[object, object]] = []
        self.sealed: list[object] = []
        waiting = _members(namespace)
        while waiting and len(seen) < MOST_OBJECTS:
            value = waiting.pop()
            if type(value) not in ATOMS and id(value) not in seen:
                seen[id(value)] = value
                self.taken.append(id(value))
                waiting.extend(self._take(value))
        self.references = self._references()
        self.values = self._values()
        self.members = self._members()
        self.contents = list(map(_read_sealed, self.sealed))

    def _take(self, value: Any) -> Iterable[object]:
        """Begins to watch an object, and gives those that it leads to."""
        kind = type(value)
        if issubclass(kind, type):
            if not _is_the_projects(sys.modules.get(str(getattr(value, "__module__", "")))):
                return ()
            self.namespaces.append(vars(value))
            return [*_members(vars(value)), *value.__bases__, kind]
        if kind is FunctionType:
            return (value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value))
        if issubclass(kind, ModuleType) or str(kind.__module__).partition(".")[0] in IGNORED_PACKAGES:
            return ()
        if issubclass(kind, (_local, ContextVar)):
            self.locals.append(value)
            return _thread_members(value)
        if kind.__name__ in SEALED:
            self.sealed.append(value)
        if issubclass(kind, dict):
            self.tables.append(value)
        # An object may keep its attributes without a dictionary until one is asked for.
        with suppress(Exception):
            object.__getattribute__(value, "__dict__")
        self.holders.append(value)
        return gc.get_referents(value)

    def _references(self) -> list[object]:
        found = gc.get_referents(*self.holders)
        found.extend(chain.from_iterable(map(dict.keys, self.tables)))
        found.extend(chain.from_iterable(map(_thread_members, self.locals)))
        return found

    def _values(self) -> list[object]:
        return list(chain.from_iterable([namespace.values() for namespace in self.namespaces]))

    def _members(self) -> list[object]:
        return list(chain.from_iterable(map(_members, self.namespaces)))

    def has_changed(self) -> bool:
        # Telling members from bookkeeping is slow, so it waits until some value differs.
        if not _are_the_same(values := self._values(), self.values):
            if not _are_the_same(self._members(), self.members):
                return True
            self.values = values
        return (
            not _are_the_same(self._references(), self.references)
            or list(map(_read_sealed, self.sealed)) != self.contents
        )


def _surroundings() -> dict[str, object]:
    variables = dict(vars(os.environ)["_data"])
    variables.pop(b"PYTEST_CURRENT_TEST", None)
    try:
        folder = os.getcwd()
    except OSError:
        folder = ""
    return {"the environment": variables, "the working folder": folder, "sys.path": list(sys.path)}


class State:
    """All that one test can leave in memory for the next."""

    def __init__(self) -> None:
        # By the name of a module, or by a fixture.
        self.regions: dict[object, Region] = {}
        # What a region has taken, and what none is to take.
        self.seen: dict[int, object] = {id(table): table for table in (sys.modules, os.environ)}
        self.modules: set[str] = set()
        self.surroundings = _surroundings()
        self.found_anew = 0
        # Where watching became too costly, if it did.
        self.given_up_in: str | None = None

    def settle(self) -> str | None:
        """Takes things as they are now. Says where they changed since the last time, if they did."""
        if self.given_up_in is not None:
            return self.given_up_in
        before, self.surroundings = self.surroundings, _surroundings()
        places = [name for name in before if before[name] != self.surroundings[name]]
        for owner, region in list(self.regions.items()):
            if region.has_changed():
                places.append(region.name)
                self.found_anew += len(region.taken)
                self._forget(owner)
                self._watch(owner, region.name, region.namespaces[0])
        if len(self.modules) != len(sys.modules):
            self.add_modules(sys.modules.keys() - self.modules)
            self.modules = set(sys.modules)
        return places[0] if places else self.given_up_in

    def share(self, fixture: object, name: str, value: object) -> None:
        """Watches what a fixture gives its users, or ceases to if that is None."""
        self._forget(fixture)
        if value is not None:
            self._watch(fixture, name, {"value": value})

    def add_modules(self, names: Iterable[str]) -> None:
        modules = {name: sys.modules.get(name) for name in sorted(names) if name not in self.regions}
        namespaces = {
            name: object.__getattribute__(module, "__dict__")
            for name, module in modules.items()
            if issubclass(type(module), ModuleType)
        }
        for namespace in namespaces.values():
            self.seen.setdefault(id(namespace), namespace)
        for name, namespace in namespaces.items():
            if _is_the_projects(modules[name]):
                self._watch(name, name, namespace)

    def _watch(self, owner: object, name: str, namespace: Mapping[str, object]) -> None:
        if self.given_up_in is None:
            self.regions[owner] = Region(name, namespace, self.seen)
            if len(self.seen) >= MOST_OBJECTS or self.found_anew >= MOST_OBJECTS_FOUND_ANEW:
                self.given_up_in = name

    def _forget(self, owner: object) -> None:
        if old := self.regions.pop(owner, None):
            for number in old.taken:
                del self.seen[number]
