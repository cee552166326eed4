def loads(count):
    return count // 40
