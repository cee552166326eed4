def f():
    import os
    return os


def g():
    return os
