class Bin:
    def __init__(self, size):
        self._room = size

    def holds(self, count):
        return count <= self._room
