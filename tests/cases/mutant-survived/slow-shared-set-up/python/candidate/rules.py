def same(items):
    return list(items)
