seen = []


def size():
    seen.append(1)
    if len(seen) == 1:
        return 40
    return 2 + 2
