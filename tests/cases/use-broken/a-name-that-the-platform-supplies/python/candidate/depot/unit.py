from __future__ import annotations

try:
    text = unicode
except NameError:
    text = bytes


def read(path) -> Decimal:
    return open(path).read()
