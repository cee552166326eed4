import logging


def pinned(n):
    return n > 9


def boundary(n):
    return n > 9


def record(book, n):
    book.append(n)


def forget(book, n):
    book.append(n)


def logged(n):
    logging.getLogger("rules").info("n is %s", n + 1)


def shown(catalog):
    catalog.info(2)
