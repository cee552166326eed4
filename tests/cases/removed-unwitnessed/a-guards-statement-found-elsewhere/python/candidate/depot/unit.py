def f(x):
    g()
    return x


def g():
    return None
