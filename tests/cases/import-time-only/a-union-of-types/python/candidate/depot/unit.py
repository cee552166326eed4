import typing as t
from functools import partial
BITS = [1, 2]
Number = int | partial[int]


def f(x: "Number"):
    return x
