class A:
    def size(self):
        return 1


class B(A):
    def size(self):
        return 2
