class Bin:
    def __init__(self, size):
        self.size = size
        self._items = []

    def add(self, count):
        self._items.append(count + 1)

    def room(self):
        return self.size - sum(self._items)
