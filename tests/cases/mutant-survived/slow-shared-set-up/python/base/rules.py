def same(items):
    return items
