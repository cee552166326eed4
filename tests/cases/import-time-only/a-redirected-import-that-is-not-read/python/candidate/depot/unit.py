from cmath import sqrt


def root(x):
    return sqrt(x)
