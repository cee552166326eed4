"""The module's own words."""

from __future__ import annotations

import enum
import sys


class Grade(enum.Enum):
    """The class's own words."""

    GOOD = 1 + 1


def observe(flag, n):
    """The function's own words."""
    label = f"é{n + n if flag else n}"
    caller = (lambda: n + n and sys._getframe(2).f_code.co_name)()
    return label, caller, sys._getframe().f_lineno, sorted(locals()), [n + n for _ in "a"]
