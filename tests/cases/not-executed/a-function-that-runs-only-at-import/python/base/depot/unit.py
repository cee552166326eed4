def make():
    return 2


MADE = make()
