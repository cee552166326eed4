class _Old:
    def a(self):
        return 1

    def b(self):
        return 2


def make():
    return _Old().a()
