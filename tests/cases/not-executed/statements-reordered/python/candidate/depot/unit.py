def f(log):
    log.append(1)
    log.clear()


def g():
    return 2
