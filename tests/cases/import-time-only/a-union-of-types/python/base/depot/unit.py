import typing as t
from functools import partial
BITS = [1, 2]
Number = t.Union[int, "partial[int]"]


def f(x: "Number"):
    return x
