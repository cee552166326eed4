def f(x):
    return {3: [1], 1: 2, 0: 0}[x]
