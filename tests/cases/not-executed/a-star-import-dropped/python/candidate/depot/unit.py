def f():
    return int(pi)
