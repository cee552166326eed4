def pallets(n):
    """
    >>> pallets(4)
    8
    >>> pallets(0)
    0
    """
    return n * 2
