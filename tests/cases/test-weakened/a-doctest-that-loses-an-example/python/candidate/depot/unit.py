def pallets(n):
    """
    >>> pallets(4)
    8
    """
    return n * 2
