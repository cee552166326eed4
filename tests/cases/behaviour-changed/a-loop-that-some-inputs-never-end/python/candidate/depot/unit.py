def halvings(count):
    steps = 0
    while count != 1:
        count //= 2
        steps = steps + 1
    return steps
