def make():
    return 1 + 1


MADE = make()
