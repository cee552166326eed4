def shelves(count):
    for number in range(count):
        yield number * 3
