"""Makes a value wrong but keeps its type where it can, so that an assertion fails sooner than the code."""

from __future__ import annotations

from numbers import Number
from typing import Any


def altered(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return not value
    if isinstance(value, Number):
        number: Any = value
        return number + 1
    if isinstance(value, str):
        return value + "X"
    if isinstance(value, bytes):
        return value + b"X"
    kind = type(value)
    if kind is tuple and value:
        return (altered(value[0]), *value[1:])
    if kind in (list, set, frozenset) and value:
        return kind(list(value)[:-1])
    if kind is dict and value:
        return dict(list(value.items())[:-1])
    return None
