def f(x):
    while True:
        if x > 1:
            return [k for k in range(x) if k % 2]
        elif x == 1:
            return (lambda: x and 2)()
        else:
            assert x == 0, "never shown"
            return 0
