class Box:
    def __init__(self, size, label=""):
        self.size = size
        self.label = label


class Crate(Box):
    def __init__(self, size, **more):
        super().__init__(size, **more)
