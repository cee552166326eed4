def log_sale(book):
    try:
        book.push(1)
    except AttributeError:
        pass


def reject(count):
    raise NotImplemented


def label(name):
    return name + 1


def size(count):
    if count == 0:
        pass
    elif count > "9":
        pass
