def f():
    """
    >>> f()
    2
    """
    try:
        return 2
    except OSError:
        pass
