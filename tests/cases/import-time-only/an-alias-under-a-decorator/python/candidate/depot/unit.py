import typing as t
Number = int | float


@t.cast(t.Any, id)
def f(x: Number): ...


def f(x: "Number"):
    return x
