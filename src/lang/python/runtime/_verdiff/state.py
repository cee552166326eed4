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
from itertools import chain
from operator import is_
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from . import record

MOST_OBJECTS = 500_000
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
    "ContextVar": lambda variable: id(variable.get(None)),
    "list_iterator": lambda iterator: iterator.__length_hint__(),
    "generator": lambda generator: generator.gi_frame.f_lasti,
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
    items = list(namespace.items())
    return [value for name, value in items if name not in BOOKKEEPING and type(value) is not ModuleType]


def _thread_members(local: object) -> list[object]:
    """Code makes such a stack or table for each thread when it first needs one."""
    return [value for value in vars(local).values() if type(value) not in (list, dict, set) or value]


class Region:
    """The objects that can be reached from one module or fixture, and from no earlier one."""

    def __init__(self, name: str, namespace: Mapping[str, object], seen: dict[int, object]) -> None:
        self.name = name
        self.namespaces = [namespace]
        self.locals: list[object] = []
        self.holders: list[object] = []
        self.tables: list[dict[object, object]] = []
        self.sealed: list[object] = []
        waiting = _members(namespace)
        while waiting and len(seen) < MOST_OBJECTS:
            value = waiting.pop()
            if type(value) not in ATOMS and id(value) not in seen:
                seen[id(value)] = value
                waiting.extend(self._take(value))
        self.is_too_large = bool(waiting)
        self.references = self._references()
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
        if issubclass(kind, _local):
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
        found.extend(chain.from_iterable(map(_members, self.namespaces)))
        found.extend(chain.from_iterable(map(_thread_members, self.locals)))
        return found

    def has_changed(self) -> bool:
        now = self._references()
        return (
            self.is_too_large
            or len(now) != len(self.references)
            or not all(map(is_, now, self.references))
            or list(map(_read_sealed, self.sealed)) != self.contents
        )


def _surroundings() -> dict[str, object]:
    variables = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    try:
        folder = os.getcwd()
    except OSError:
        folder = ""
    return {"the environment": variables, "the working folder": folder, "sys.path": list(sys.path)}


class State:
    """All that one test can leave in memory for the next."""

    def __init__(self) -> None:
        self.fixtures: dict[object, tuple[str, object]] = {}
        self.regions: list[Region] = []
        self.seen: dict[int, object] = {}
        self.surroundings: dict[str, object] = {}
        self.modules = 0

    def settle(self) -> str | None:
        """Takes things as they are now. Says where they changed since the last time, if they did."""
        now = _surroundings()
        around = (name for name in now if now[name] != self.surroundings.get(name))
        place = next(chain((region.name for region in self.regions if region.has_changed()), around), None)
        # A runner may load more files of tests as it goes.
        if place is not None or self.modules != len(sys.modules):
            self._renew()
        return place

    def share(self, fixture: object, name: str, value: object) -> None:
        was_shared = self.fixtures.pop(fixture, None) is not None
        if value is not None:
            self.fixtures[fixture] = (name, value)
        if was_shared or value is not None:
            self._renew()
        else:
            self.settle()

    def add_module(self, name: str) -> None:
        module = sys.modules.get(name)
        if _is_the_projects(module):
            self.regions.append(Region(name, object.__getattribute__(module, "__dict__"), self.seen))

    def _renew(self) -> None:
        modules = {
            name: module for name, module in list(sys.modules.items()) if issubclass(type(module), ModuleType)
        }
        namespaces = (object.__getattribute__(module, "__dict__") for module in modules.values())
        self.seen = {id(table): table for table in (sys.modules, os.environ, *namespaces)}
        self.regions = []
        for name in modules:
            self.add_module(name)
        for name, value in self.fixtures.values():
            self.regions.append(Region(name, {"value": value}, self.seen))
        self.surroundings = _surroundings()
        self.modules = len(sys.modules)
