class Once:
    asked = 0

    def __bool__(self):
        self.asked += 1
        return True


def f(x):
    if x is not None and x:
        return x.asked
