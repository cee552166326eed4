def check(count):
    raise ValueError(count)
