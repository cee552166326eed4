seen = []


def size():
    seen.append(1)
    if len(seen) == 1:
        return 0
    return 2 + 2
