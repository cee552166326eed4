def parse(text):
    return int(text)


def refuse(count):
    raise TypeError("no")


def double(count):
    return count + count


def halve(count):
    return count / 2


def name_of(item):
    try:
        return item.__name__
    except AttributeError:
        return None
