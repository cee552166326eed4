def g():
    return 2


def f(log):
    log.clear()
    log.append(1)
