def f(log):
    log.clear()
    log.append(1)


def g():
    return 2
