def gather(n):
    try:
        raise ExceptionGroup("all", [KeyError()])
    except* KeyError:
        n = n + n
    return n
