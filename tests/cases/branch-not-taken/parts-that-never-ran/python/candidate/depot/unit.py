def f(x):
    a = x or 1 / 0
    b = [1 / 0 for _ in ()]
    c = lambda: 1 / 0
    d = 9 < x < 1 / 0
    e = {k: k for k in [x] if k}
    g = f"{x if x else 1 / 0}"
    try:
        return x
    except KeyError:
        pass
