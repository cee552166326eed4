def f(d):
    try:
        return d["a"]
    except KeyError:
        pass
