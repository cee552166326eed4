def big(n):
    return n > 9
