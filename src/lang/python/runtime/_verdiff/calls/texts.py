"""Writes a value out as a short text that holds no secret. It runs no project code."""

from __future__ import annotations

import os
import re
import zlib
from itertools import islice
from typing import Any

from . import plan
from .kinds import SETS, is_a, kind_of

LONGEST_TEXT = 80
ADDRESS = re.compile(r" at 0x[0-9a-f]+| id='\d+'")
# A shorter value would be found in ordinary text.
SHORTEST_SECRET = 4
SECRETS = {
    name: os.environ[name] for name in plan["secrets"] if len(os.environ.get(name, "")) >= SHORTEST_SECRET
}
_NAMES = {
    spelling.lower(): name for name, secret in SECRETS.items() for spelling in (secret, repr(secret)[1:-1])
}
# One value may hold another, so the longest comes first.
_ANY_SECRET = re.compile("|".join(map(re.escape, sorted(_NAMES, key=len, reverse=True))), re.IGNORECASE)


def without_secrets(text: str) -> str:
    return _ANY_SECRET.sub(lambda found: f"${_NAMES.get(found[0].lower(), '')}", text) if SECRETS else text


def shortened(text: str) -> str:
    """Long texts that differ anywhere still differ once they are shortened."""
    if " " in text:
        text = ADDRESS.sub("", text)
    if SECRETS:
        text = without_secrets(text)
    if len(text) <= LONGEST_TEXT:
        return text
    return f"{text[: LONGEST_TEXT - 12]}… #{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def by_name(part: tuple[str, Any]) -> str:
    """The key by which named parts are sorted, since their values may have no order."""
    return part[0]


def show(value: Any, depth: int = 0) -> str:
    """The value as a person would write it, with an object's public attributes as its arguments."""
    kind = kind_of(value)
    atom = kind.atom(value)
    if atom is not None:
        return shortened(atom)
    if kind.is_iterator:
        return "<iterator>"
    if depth > 2:
        return "…"
    if kind.container is dict:
        pairs = [(show(key, depth + 1), item) for key, item in islice(dict.items(value), 99)]
        first = sorted(pairs, key=by_name)[:7]
        return _listed("{", [f"{key}: {show(item, depth + 1)}" for key, item in first], "}")
    if kind.container in SETS:
        return _listed("{", sorted(show(item, depth + 1) for item in islice(kind.items(value), 99)), "}")
    if kind.container:
        parts = [show(item, depth + 1) for item in islice(kind.items(value), 7)]
        if kind.container is tuple:
            return _listed("(", parts, ",)" if len(parts) == 1 else ")")
        return _listed("[", parts, "]")
    if is_a(value, BaseException):
        parts = [show(item, depth + 1) for item in value.args]
    elif kind.is_mock:
        parts = []
    else:
        public = [(name, held) for name, held in kind.attributes(value).items() if not name.startswith("_")]
        parts = [f"{name}={show(held, depth + 2)}" for name, held in public[:4]] + ["…"] * (len(public) > 4)
    return _listed(f"{kind.name}(", parts, ")")


def _listed(opening: str, parts: list[str], closing: str) -> str:
    kept = []
    for part in parts[:6]:
        kept.append(part)
        if len(", ".join(kept)) > LONGEST_TEXT:
            break
    return opening + ", ".join(kept + ["…"] * (len(kept) < len(parts))) + closing
