def f(x: Undefined):
    y: Undefined = x
    return y
