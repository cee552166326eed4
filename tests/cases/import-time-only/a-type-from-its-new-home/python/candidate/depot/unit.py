from collections.abc import Sized


def f(x):
    return isinstance(x, Sized)
