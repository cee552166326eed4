class _New:
    def a(self):
        return 1

    def b(self):
        return 3


def make():
    return _New().a()
