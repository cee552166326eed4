def share(total, count):
    if count <= 0:
        raise ValueError("too few")
    return total / count
