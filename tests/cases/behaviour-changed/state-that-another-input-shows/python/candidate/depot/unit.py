class Bin:
    def __init__(self, size):
        self._room = size + 1

    def holds(self, count):
        return count <= self._room
