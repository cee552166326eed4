"""Typed reads of JSON and of variables. What is missing is an error, never a default."""

from __future__ import annotations

import os
from datetime import datetime
from typing import TypeVar

from model import ForgeError

Value = TypeVar("Value")


def find(document: object, path: str) -> object:
    """The value at a dotted path, or None."""
    for name in path.split("."):
        document = document.get(name) if isinstance(document, dict) else None
    return document


def field(document: object, path: str, kind: type[Value]) -> Value:
    value = find(document, path)
    if not isinstance(value, kind):
        raise ForgeError(f"the field {path} is missing, or is not of type {kind.__name__}")
    return value


def moment(document: object, path: str) -> datetime:
    try:
        return datetime.strptime(field(document, path, str), "%Y-%m-%dT%H:%M:%S.%f%z")
    except ValueError:
        raise ForgeError(f"the field {path} is not a time") from None


def variable(name: str) -> str:
    value = os.environ.get(name)
    if not value:
        raise ForgeError(f"the variable {name} is not set")
    return value
