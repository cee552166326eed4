from __future__ import annotations

from decimal import Decimal
from io import open

try:
    text = str
except NameError:
    text = bytes


def read(path) -> Decimal:
    return open(path).read()
