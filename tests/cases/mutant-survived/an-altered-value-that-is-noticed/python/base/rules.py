def size(items):
    return len(items)


def twice(items):
    n = len(items)
    return 2 * n


def upper(text):
    method = getattr(text, "upper")
    return method()
