"""The probes that must look at a value or an error before they mark their slot.

Probed code reaches this module as a builtin. Nothing here calls the project's code or raises an error.
"""

from __future__ import annotations

import sys

from . import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeVar

    Value = TypeVar("Value")

NAME = "__verdiff_notes__"
# What the interpreter raises at code that cannot work. A subclass is the project's own, and so is meant.
CRASHES = (NameError, UnboundLocalError, AttributeError, TypeError, ImportError, ModuleNotFoundError)


def _mark(slots: Sequence[int]) -> None:
    for slot in slots:
        record.hits.map[slot] = 1


def _truth(value: object) -> bool | None:
    """None if only the value's own code could say, which must not run once more than it does."""
    for method in ("__bool__", "__len__"):
        for kind in type(value).__mro__:
            if method in kind.__dict__:
                return bool(value) if kind.__module__ == "builtins" else None
    return True


def operand(value: Value, kind: str, slot: int) -> Value:
    """Marks the slot if an operand of `and` or `or` has a value of the kind that decides."""
    if kind == "notFalse":
        decides = value is not False
    elif kind == "notTrue":
        decides = value is not True
    else:
        decides = _truth(value) in (None, kind == "truthy")
    if decides:
        _mark([slot])
    return value


def raising(error: Value, completed: Sequence[int]) -> Value:
    """A `raise` statement has done its work once it has its error, even one that looks like a crash."""
    if any(error is crash or type(error) is crash for crash in CRASHES):
        _mark(completed)
    return error


def raised(completed: Sequence[int], crashed: Sequence[int]) -> None:
    """Settles a statement that has just raised one of `CRASHES`, or a subclass."""
    if all(record.hits.map[slot] for slot in completed):
        return
    error = sys.exc_info()[1]
    try:
        from .expectations import is_expected

        is_crash = error is not None and type(error) in CRASHES and not is_expected(error, sys._getframe(2))
    except Exception:
        # Tests replace imports, files and builtins. In doubt, the statement has no witness.
        is_crash = True
    _mark(crashed if is_crash else completed)


def _classes(caught: object) -> list[type]:
    if isinstance(caught, tuple):
        return [kind for inner in caught for kind in _classes(inner)]
    return [caught] if isinstance(caught, type) else []


def catching(caught: Value, known: Sequence[str], slot: int) -> Value:
    """Marks the slot if a handler is about to catch an error that its `known` classes did not cover.

    Where those cover all that it catches now, it was not widened, and any error that it catches will do.
    """

    def is_known(kind: type) -> bool:
        return any(base.__name__ in known for base in kind.__mro__)

    error, classes = type(sys.exc_info()[1]), _classes(caught)
    if any(kind in error.__mro__ for kind in classes) and (
        not is_known(error) or all(map(is_known, classes))
    ):
        _mark([slot])
    return caught
