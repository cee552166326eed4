"""Takes values apart into short texts by path. Unless asked, it runs no project code."""

from __future__ import annotations

import functools
from collections import deque
from itertools import islice
from typing import Any

from .kinds import SETS, Kind, is_a, kind_of
from .texts import by_name, shortened, show, without_secrets

MOST_LEAVES = 200
MOST_ITEMS = 24
DEEPEST = 6
UNSEEN = "<not read>"
LOGGING_METHODS = ("debug", "info", "warn", "warning", "error", "exception", "critical", "log")
QUESTIONS = ("__bool__", "__len__", "__str__", "__hash__", "__eq__", "__ne__", "__contains__", "__iter__")


def _calls_to(mock: Any) -> list[Any]:
    """Without logging. A question that has a set answer counts once, however often it is put."""
    calls: dict[object, Any] = {}
    for place, (name, args, kwargs) in enumerate(mock.mock_calls):
        if name.rpartition(".")[2] in (*LOGGING_METHODS, *QUESTIONS):
            continue
        method = mock._mock_children.get(name) if name else mock
        answer = getattr(method, "_mock_return_value", None) if kind_of(method).is_mock else None
        is_question = answer is not None and not kind_of(answer).is_mock and kind_of(answer).name != "object"
        calls.setdefault(show((name, args, kwargs)) if is_question else place, (name, args, dict(kwargs)))
    return list(calls.values())


class Leaves:
    """The parts of some values. With `closely`, properties and `repr` are run, which may have effects."""

    def __init__(
        self,
        roots: dict[str, Any],
        *,
        closely: bool = False,
        sentinels: dict[int, str],
        most: int = MOST_LEAVES,
    ) -> None:
        self.public: dict[str, str] = {}
        self.closely, self.sentinels, self.most = closely, sentinels, most
        # Each object is kept, so that no other gets its id.
        self.seen: dict[int, object] = {}
        self.hidden = self.walk(deque((path, value, 0) for path, value in roots.items()), self.public)

    def private(self) -> dict[str, str]:
        """The parts behind private names, as they are now. It can be asked once."""
        found: dict[str, str] = {}
        self.walk(self.hidden, found)
        return found

    def walk(self, waiting: deque[tuple[str, Any, int]], into: dict[str, str]) -> deque[tuple[str, Any, int]]:
        """Goes breadth first, so that a large part cannot crowd out the others. Returns the private parts."""
        hidden: deque[tuple[str, Any, int]] = deque()
        while waiting and len(into) < self.most:
            path, value, depth = waiting.popleft()
            kind = kind_of(value)
            atom = self.sentinels.get(id(value)) if kind.of is object else kind.atom(value)
            atom = UNSEEN if value is UNSEEN else atom
            if atom is not None or kind.is_iterator:
                into[path] = shortened(atom or "<iterator>")
                continue
            text, parts = _contents(value, kind)
            into[path] = shortened(text)
            has_room = len(into) + len(waiting) < self.most
            if depth < DEEPEST and has_room and id(value) not in self.seen:
                self.seen[id(value)] = value
                for step, part in parts + self.members(value, kind):
                    is_private = step.startswith("._") and not step.endswith("__()") and into is self.public
                    (hidden if is_private else waiting).append(
                        (path + without_secrets(step), part, depth + 1)
                    )
        return hidden

    def members(self, value: object, kind: Kind) -> list[tuple[str, Any]]:
        if kind.module == "builtins" or kind.is_mock:
            return []
        found = kind.attributes(value)
        for name in kind.properties:
            found[name] = self.read(functools.partial(getattr, value, name))
        members = [(f".{name}", held) for name, held in found.items() if not name.startswith("__")]
        for method in kind.describers if self.closely else ():
            members.append((f".{method}()", self.read(getattr(value, method))))
        return sorted(members, key=by_name)

    def read(self, get: Any) -> Any:
        try:
            return get() if self.closely else UNSEEN
        except Exception:
            return UNSEEN


def _contents(value: Any, kind: Kind) -> tuple[str, list[tuple[str, Any]]]:
    """The text of a value that has parts, and those that are no attributes."""
    if kind.is_mock:
        return "<mock>", [(".mock_calls", _calls_to(value))]
    if kind.container is dict:
        parts = sorted(
            ((f"[{show(key)}]", item) for key, item in islice(dict.items(value), 200)), key=by_name
        )
        keys = " ".join(step for step, _ in parts)
        return f"<{kind.name} with the keys {keys}>" if parts else f"<empty {kind.name}>", parts[:MOST_ITEMS]
    if kind.container in SETS:
        return "{" + ", ".join(sorted(show(item) for item in islice(kind.items(value), 500))) + "}", []
    if kind.container:
        parts = [(f"[{place}]", item) for place, item in enumerate(islice(kind.items(value), MOST_ITEMS))]
        return f"<{kind.name} of {kind.container.__len__(value)}>", parts
    return f"<{kind.name}>", [(".args", value.args)] if is_a(value, BaseException) else []
