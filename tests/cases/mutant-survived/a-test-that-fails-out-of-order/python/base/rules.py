def big(n):
    return n >= 10
