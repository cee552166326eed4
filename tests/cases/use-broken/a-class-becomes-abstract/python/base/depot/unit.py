import abc


class Store(metaclass=abc.ABCMeta):
    def open(self):
        return True
