def f(x):
    if x < 0:
        return None
    return x
