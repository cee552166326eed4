class A:
    def size(self):
        return 1


class B(A):
    pass
