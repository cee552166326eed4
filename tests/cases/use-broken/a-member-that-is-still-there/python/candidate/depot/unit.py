from racks import Rack


class Shelf(Rack):
    def is_full(self):
        return self.free() == 0


class Counted:
    def twice(self):
        return self.count() * 2


class Bin(Counted):
    size = 1

    def count(self):
        return 1


def commas(text):
    return text.count(",")
