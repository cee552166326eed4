Number = int


def f(x):
    return isinstance(x, Number)
