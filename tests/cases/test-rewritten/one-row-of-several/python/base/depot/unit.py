def boxes(count):
    return count // 3
