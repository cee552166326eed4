def log_sale(book):
    try:
        book.append(1)
    except AttributeError:
        pass


def reject(count):
    raise ValueError(count)


def label(name):
    return name.upper()


def size(count):
    if count == 0:
        pass
    elif count > 9:
        pass
