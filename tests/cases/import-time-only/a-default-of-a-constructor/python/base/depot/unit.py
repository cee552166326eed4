class Crate:
    def __init__(self, size=6):
        self.size = size
