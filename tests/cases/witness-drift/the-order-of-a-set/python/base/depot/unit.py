def f():
    first = next(iter(set("abcdefgh")))
    if first == "a":
        return 1
    if first == "b":
        return 1
    if first == "c":
        return 1
    if first == "d":
        return 1
    if first == "e":
        return 1
    if first == "f":
        return 1
    if first == "g":
        return 1
    if first == "h":
        return 1
