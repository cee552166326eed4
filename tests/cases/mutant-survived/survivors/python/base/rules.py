import logging


def pinned(n):
    return n >= 10


def boundary(n):
    return n >= 10


def record(book, n):
    book.insert(len(book), n)


def forget(book, n):
    book.insert(len(book), n)


def logged(n):
    logging.debug("n")


def shown(catalog):
    catalog.info(1)
