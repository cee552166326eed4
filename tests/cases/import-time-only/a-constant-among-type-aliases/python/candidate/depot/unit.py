import typing as t
Number = int
LIMITS = [1, 2]


def f(x: "Number"):
    return x
