from math import *


def f():
    return int(pi)
