Number = int | float


def f(x):
    return isinstance(x, Number)
