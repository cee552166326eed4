import math


def volume(side):
    area = side * side
    return [area * layer for layer in range(side)]


def rounded(count):
    return math.ceil(count)


def _spare(count):
    return count


def spares(counts):
    return sorted(counts, key=lambda count: _spare(count))
