import typing as t
Number = int


def f(x: "Number"):
    return x
