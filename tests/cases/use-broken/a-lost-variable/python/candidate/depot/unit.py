def volume(side):
    face = side * side
    return [area * layer for layer in range(side)]


def rounded(count):
    return math.ceil(count)


def _extra(count):
    return count


def spares(counts):
    return sorted(counts, key=lambda count: _spare(count))
