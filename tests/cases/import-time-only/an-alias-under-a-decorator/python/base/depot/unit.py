import typing as t
Number = int


@t.cast(t.Any, id)
def f(x: Number): ...


def f(x: "Number"):
    return x
