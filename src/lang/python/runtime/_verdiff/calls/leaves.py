"""Takes values apart into short texts by path, and writes them out.

Unless asked, it runs no project code.
"""

from __future__ import annotations

import enum
import io
import os
import re
import types
import zlib
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from . import plan

MOST_LEAVES = 200
MOST_ITEMS = 24
DEEPEST = 6
LONGEST_TEXT = 80
UNSEEN = "<not read>"
PLAIN = (type(None), bool, int, float, str, bytes)
SEQUENCES = (list, tuple, deque)
# The objects of these modules are values, and their `repr` says all.
VALUE_MODULES = (
    *("datetime", "decimal", "fractions", "uuid", "pathlib", "re", "ipaddress", "zoneinfo", "array"),
    *("numpy", "pandas"),
)
OPAQUE_MODULES = ("logging", "_pytest", "threading", "asyncio", "socket", "sqlite3", "_thread", "_verdiff")
LOGGING_METHODS = ("debug", "info", "warn", "warning", "error", "exception", "critical", "log")
QUESTIONS = ("__bool__", "__len__", "__str__", "__hash__", "__eq__", "__ne__", "__contains__", "__iter__")
ADDRESS = re.compile(r" at 0x[0-9a-f]+| id='\d+'")
# A shorter value would be found in ordinary text.
SHORTEST_SECRET = 4
SECRETS = {
    name: os.environ[name] for name in plan["secrets"] if len(os.environ.get(name, "")) >= SHORTEST_SECRET
}


def is_a(value: object, *kinds: type) -> bool:
    """Unlike `isinstance`, this does not ask a proxy what it pretends to be."""
    return issubclass(type(value), kinds)


_NAMES = {
    spelling.lower(): name for name, secret in SECRETS.items() for spelling in (secret, repr(secret)[1:-1])
}
# One value may hold another, so the longest comes first.
_ANY_SECRET = re.compile("|".join(map(re.escape, sorted(_NAMES, key=len, reverse=True))), re.IGNORECASE)


def without_secrets(text: str) -> str:
    return _ANY_SECRET.sub(lambda found: f"${_NAMES.get(found[0].lower(), '')}", text) if SECRETS else text


def shortened(text: str) -> str:
    """Long texts that differ anywhere still differ once they are shortened."""
    text = without_secrets(ADDRESS.sub("", text))
    if len(text) <= LONGEST_TEXT:
        return text
    return f"{text[: LONGEST_TEXT - 12]}… #{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def _module_of(value: object) -> str:
    return str(getattr(type(value), "__module__", "")).partition(".")[0]


def _class_name(value: object) -> str:
    """A private class may be renamed, so an object goes by its nearest public one."""
    return next(kind.__name__ for kind in type(value).__mro__ if not kind.__name__.startswith("_"))


def is_mock(value: object) -> bool:
    return any(kind.__name__ == "NonCallableMock" for kind in type(value).__mro__)


def _calls_to(mock: Any) -> list[Any]:
    """Without logging. A question that has a set answer counts once, however often it is put."""
    calls: dict[object, Any] = {}
    for place, (name, args, kwargs) in enumerate(mock.mock_calls):
        if name.rpartition(".")[2] in (*LOGGING_METHODS, *QUESTIONS):
            continue
        method = mock._mock_children.get(name) if name else mock
        answer = getattr(method, "_mock_return_value", None) if is_mock(method) else None
        is_question = answer is not None and not is_mock(answer) and _class_name(answer) != "object"
        calls.setdefault(show((name, args, kwargs)) if is_question else place, (name, args, dict(kwargs)))
    return list(calls.values())


def _atom(value: Any) -> str | None:
    """The text of a value that has no parts."""
    if is_a(value, enum.Enum):
        return f"{type(value).__name__}.{value._name_}"
    if is_a(value, float):
        # The order of a sum may change its last digits.
        return repr(float(f"{float.__float__(value):.12g}") + 0.0)
    if is_a(value, int) and int.bit_length(value) > 2000:
        return f"<int of {int.bit_length(value)} bits>"
    for kind in (*PLAIN, bytearray, complex, range, slice):
        if is_a(value, kind):
            text = kind.__repr__(value)  # type: ignore[call-arg]
            return text if type(value) is kind else f"{_class_name(value)}({text})"
    if is_a(value, type):
        return str(value.__name__)
    if is_a(value, types.FunctionType, types.MethodType, types.BuiltinFunctionType):
        return "<function>"
    if is_a(value, types.ModuleType) or _module_of(value) in OPAQUE_MODULES:
        return f"<{_class_name(value)}>"
    if is_a(value, io.StringIO, io.BytesIO) and not value.closed:
        return f"{_class_name(value)}({value.getvalue()!r})"
    return repr(value) if _module_of(value) in VALUE_MODULES and not is_a(value, BaseException) else None


def is_iterator(value: object) -> bool:
    return hasattr(type(value), "__next__") and _module_of(value) in ("builtins", "itertools")


def attributes(value: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items():
            if is_a(slot, types.MemberDescriptorType, types.GetSetDescriptorType) and (
                name == "__dict__" or ("__slots__" in vars(kind) and not name.startswith("__"))
            ):
                try:
                    held = slot.__get__(value)
                except AttributeError:
                    continue
                found.update(held if name == "__dict__" else {name: held})
    return {name: held for name, held in found.items() if type(name) is str}


def _items(value: Any) -> Iterator[Any]:
    return next(kind.__iter__(value) for kind in (*SEQUENCES, set, frozenset) if is_a(value, kind))


def _size(value: Any) -> int:
    return next(kind.__len__(value) for kind in (*SEQUENCES, set, frozenset, dict) if is_a(value, kind))


def show(value: Any, depth: int = 0) -> str:
    """The value as a person would write it, with an object's public attributes as its arguments."""
    atom = _atom(value)
    if atom is not None:
        return shortened(atom)
    if is_iterator(value):
        return "<iterator>"
    if depth > 2:
        return "…"
    if is_a(value, dict):
        pairs = sorted(
            ((show(key, depth + 1), item) for key, item in islice(dict.items(value), 99)), key=_step
        )
        return _listed("{", [f"{key}: {show(item, depth + 1)}" for key, item in pairs[:7]], "}")
    if is_a(value, set, frozenset):
        return _listed("{", sorted(show(item, depth + 1) for item in islice(_items(value), 99)), "}")
    if is_a(value, *SEQUENCES):
        parts = [show(item, depth + 1) for item in islice(_items(value), 7)]
        return (
            _listed("(", parts, ",)" if len(parts) == 1 else ")")
            if is_a(value, tuple)
            else _listed("[", parts, "]")
        )
    if is_a(value, BaseException):
        parts = [show(item, depth + 1) for item in value.args]
    elif is_mock(value):
        parts = []
    else:
        public = [(name, held) for name, held in attributes(value).items() if not name.startswith("_")]
        parts = [f"{name}={show(held, depth + 2)}" for name, held in public[:4]] + ["…"] * (len(public) > 4)
    return _listed(f"{_class_name(value)}(", parts, ")")


def _listed(opening: str, parts: list[str], closing: str) -> str:
    kept = []
    for part in parts[:6]:
        kept.append(part)
        if len(", ".join(kept)) > LONGEST_TEXT:
            break
    return opening + ", ".join(kept + ["…"] * (len(kept) < len(parts))) + closing


class Leaves:
    """The parts of some values. With `closely`, properties and `repr` are run, which may have effects."""

    def __init__(self, roots: dict[str, Any], *, closely: bool = False, sentinels: dict[int, str]) -> None:
        self.public: dict[str, str] = {}
        self.private: dict[str, str] = {}
        self.closely, self.sentinels = closely, sentinels
        # Each object is kept, so that no other gets its id.
        self.seen: dict[int, object] = {}
        hidden = self.walk(deque((path, value, 0) for path, value in roots.items()), self.public)
        self.closely = False
        self.walk(hidden, self.private)

    def walk(self, waiting: deque[tuple[str, Any, int]], into: dict[str, str]) -> deque[tuple[str, Any, int]]:
        """Goes breadth first, so that a large part cannot crowd out the others. Returns the private parts."""
        hidden: deque[tuple[str, Any, int]] = deque()
        while waiting and len(into) < MOST_LEAVES:
            path, value, depth = waiting.popleft()
            text, parts = self.take_apart(value)
            into[path] = shortened(text)
            if parts and depth < DEEPEST and id(value) not in self.seen:
                self.seen[id(value)] = value
                for step, part in parts:
                    is_private = step.startswith("._") and not step.endswith("__()") and into is self.public
                    (hidden if is_private else waiting).append(
                        (path + without_secrets(step), part, depth + 1)
                    )
        return hidden

    def take_apart(self, value: Any) -> tuple[str, list[tuple[str, Any]]]:
        if value is UNSEEN:
            return UNSEEN, []
        atom = self.sentinels.get(id(value)) or _atom(value)
        if atom is not None or is_iterator(value):
            return atom or "<iterator>", []
        name = _class_name(value)
        if is_mock(value):
            return "<mock>", [(".mock_calls", _calls_to(value))]
        parts: list[tuple[str, Any]] = []
        text = f"<{name}>"
        if is_a(value, dict):
            parts = sorted(
                ((f"[{show(key)}]", item) for key, item in islice(dict.items(value), 200)), key=_step
            )
            text = (
                f"<{name} with the keys {' '.join(step for step, _ in parts)}>"
                if parts
                else f"<empty {name}>"
            )
        elif is_a(value, set, frozenset):
            text = "{" + ", ".join(sorted(show(item) for item in islice(_items(value), 500))) + "}"
        elif is_a(value, *SEQUENCES):
            parts = [(f"[{place}]", item) for place, item in enumerate(islice(_items(value), MOST_ITEMS))]
            text = f"<{name} of {_size(value)}>"
        elif is_a(value, BaseException):
            parts = [(".args", value.args)]
        return text, parts[:MOST_ITEMS] + sorted(self.members(value), key=_step)

    def members(self, value: object) -> list[tuple[str, Any]]:
        if type(value).__module__ == "builtins":
            return []
        found = attributes(value)
        for kind in type(value).__mro__:
            for name, member in vars(kind).items():
                is_property = is_a(member, property) or type(member).__name__ == "cached_property"
                if is_property and not name.startswith("_"):
                    found[name] = self.read(lambda: getattr(value, name))  # noqa: B023  (it is called at once)
        members = [(f".{name}", held) for name, held in found.items() if not name.startswith("__")]
        for method in ("__repr__", "__str__") if self.closely else ():
            if is_a(getattr(type(value), method), types.FunctionType):
                members.append((f".{method}()", self.read(getattr(value, method))))
        return members

    def read(self, get: Any) -> Any:
        try:
            return get() if self.closely else UNSEEN
        except Exception:
            return UNSEEN


def _step(part: tuple[str, Any]) -> str:
    return part[0]
