class Bin:
    def __init__(self, size):
        self.size = size
        self._used = 0

    def add(self, count):
        self._used += count

    def room(self):
        return self.size - self._used
