import time


def wait(n):
    while n != 0:
        n -= 2
        time.sleep(0.01)
    return n
