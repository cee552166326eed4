import os


def f():
    import os
    return os


def g():
    return os
