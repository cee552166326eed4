class Crate:
    def __init__(self, size=8):
        self.size = size
