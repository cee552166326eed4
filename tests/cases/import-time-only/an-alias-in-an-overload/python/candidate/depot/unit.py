import typing as t
Number = int | float


@t.overload
def f(x: Number): ...


def f(x: "Number"):
    return x
