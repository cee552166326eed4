def size(items):
    return len(list(items))


def twice(items):
    n = size(items)
    return 2 * n


def upper(text):
    method = text.upper
    return method()
