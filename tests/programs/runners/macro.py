def eggs(n):
    if n > 1:
        n += 0
    if n < 0: n = DOZEN
    return n * DOZEN
