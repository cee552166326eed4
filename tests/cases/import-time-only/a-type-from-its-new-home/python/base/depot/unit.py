from typing import Sized


def f(x):
    return isinstance(x, Sized)
