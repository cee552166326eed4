def f(x: list[int]):
    y: list[int] = x
    return y
