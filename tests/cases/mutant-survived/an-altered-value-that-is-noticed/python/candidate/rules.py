def size(items):
    return sum(map(bool, items))


def twice(items):
    n = size(items)
    return 2 * n


def upper(text):
    method = text.upper
    return method()
