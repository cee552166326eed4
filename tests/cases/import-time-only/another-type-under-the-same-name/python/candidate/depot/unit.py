from collections.abc import Set as Sized


def f(x):
    return isinstance(x, Sized)
