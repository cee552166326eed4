def width():
    return len("-" * 4 * 4)


def fits(text):
    return len(text) < width()
