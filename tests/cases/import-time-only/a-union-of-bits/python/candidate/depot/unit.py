import typing as t
from functools import partial
BITS = [1, 2]
Number = BITS[0] | BITS[1]


def f(x: "Number"):
    return x
