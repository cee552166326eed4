def parse(text):
    return int(text, 10)


def refuse(count):
    raise TypeError(f"not {count}")


def double(count):
    return count * 2


def halve(count):
    return count * 0.5


def name_of(item):
    try:
        return item.__qualname__
    except AttributeError:
        return None
