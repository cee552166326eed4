def pallets(n):
    """
    >>> pallets(4)
    12
    >>> pallets(0)
    0
    """
    return n * 3
