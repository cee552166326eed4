import typing as t
Number = int


@t.overload
def f(x: Number): ...


def f(x: "Number"):
    return x
