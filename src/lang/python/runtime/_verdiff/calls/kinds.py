"""Says what sort of value the objects of a class are. It runs no project code.

Every part of every recorded value is asked about, so each class is looked at only once.
"""

from __future__ import annotations

import enum
import io
import types
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

PLAIN = (type(None), bool, int, float, str, bytes)
SEQUENCES = (list, tuple, deque)
SETS = (set, frozenset)
# The objects of these modules are values, and their `repr` says all.
VALUE_MODULES = (
    *("datetime", "decimal", "fractions", "uuid", "pathlib", "re", "ipaddress", "zoneinfo", "array"),
    *("numpy", "pandas"),
)
OPAQUE_MODULES = ("logging", "_pytest", "threading", "asyncio", "socket", "sqlite3", "_thread", "_verdiff")
DESCRIPTORS = (types.MemberDescriptorType, types.GetSetDescriptorType)


def is_a(value: object, *kinds: type) -> bool:
    """Unlike `isinstance`, this does not ask a proxy what it pretends to be."""
    return issubclass(type(value), kinds)


class Kind:
    def __init__(self, of: type) -> None:
        # The class is kept, so that no other gets its id.
        self.of = of
        names = [ancestor.__name__ for ancestor in of.__mro__]
        # A private class may be renamed, so an object goes by its nearest public one.
        self.name = next(name for name in names if not name.startswith("_"))
        self.module = str(getattr(of, "__module__", "")).partition(".")[0]
        self.is_mock = "NonCallableMock" in names
        self.is_iterator = hasattr(of, "__next__") and self.module in ("builtins", "itertools")
        self.container: Any = next((base for base in (dict, *SEQUENCES, *SETS) if issubclass(of, base)), None)
        # Gives the text of a value that has no parts, and otherwise None.
        self.atom = self._writer()
        self.slots: list[tuple[str, Any]] = []
        self.properties: list[str] = []
        for ancestor in of.__mro__:
            for name, member in vars(ancestor).items():
                is_stored = name == "__dict__" or (
                    "__slots__" in vars(ancestor) and not name.startswith("__")
                )
                if is_stored and is_a(member, *DESCRIPTORS):
                    self.slots.append((name, member))
                is_property = is_a(member, property) or type(member).__name__ == "cached_property"
                if is_property and not name.startswith("_"):
                    self.properties.append(name)
        self.describers = [
            method for method in ("__repr__", "__str__") if is_a(getattr(of, method), types.FunctionType)
        ]

    def _writer(self) -> Callable[[Any], str | None]:
        of, name = self.of, self.name
        if issubclass(of, enum.Enum):
            return lambda value: f"{of.__name__}.{vars(value).get('_name_')}"
        if issubclass(of, float):
            # The order of a sum may change its last digits.
            return lambda value: repr(float(f"{float.__float__(value):.12g}") + 0.0)
        for base in (*PLAIN, bytearray, complex, range, slice):
            if issubclass(of, base):
                write: Any = _whole_number if base is int else base.__repr__
                return write if of is base else lambda value: f"{name}({write(value)})"  # noqa: B023  (the loop ends)
        if issubclass(of, type):
            return lambda value: str(value.__name__)
        if issubclass(of, (types.FunctionType, types.MethodType, types.BuiltinFunctionType)):
            return lambda _: "<function>"
        if issubclass(of, types.ModuleType) or self.module in OPAQUE_MODULES:
            return lambda _: f"<{name}>"
        if issubclass(of, (io.StringIO, io.BytesIO)):
            return lambda value: _buffer(name, value)
        return repr if self.module in VALUE_MODULES and not issubclass(of, BaseException) else lambda _: None

    def items(self, value: Any) -> Iterator[Any]:
        items: Iterator[Any] = self.container.__iter__(value)
        return items

    def attributes(self, value: object) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, slot in self.slots:
            try:
                held = slot.__get__(value)
            except AttributeError:
                continue
            found.update(held if name == "__dict__" else {name: held})
        return {name: held for name, held in found.items() if type(name) is str}


def _buffer(name: str, value: io.StringIO | io.BytesIO) -> str | None:
    try:
        return f"{name}({value.getvalue()!r})"
    except ValueError:
        # It is closed, or its constructor has not run yet.
        return None


def _whole_number(value: int) -> str:
    bits = int.bit_length(value)
    return int.__repr__(value) if bits <= 2000 else f"<int of {bits} bits>"


_known: dict[object, Kind] = {}


def kind_of(value: object) -> Kind:
    of = type(value)
    # A metaclass may define equality. `id` is slow under an audit hook, so it serves only those.
    key = of if type(of) is type else id(of)
    return _known.get(key) or _known.setdefault(key, Kind(of))
