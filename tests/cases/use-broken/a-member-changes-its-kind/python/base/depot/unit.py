class Shelf:
    def free(self):
        return 1

    @property
    def is_full(self):
        return False

    def describe(self):
        if self.is_full:
            print("full")
        return self.free()
