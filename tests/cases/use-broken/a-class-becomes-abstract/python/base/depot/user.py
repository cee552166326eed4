from depot.unit import Store


class Closing:
    def close(self):
        return True


class Shed(Closing, Store):
    pass


class Yard(Store):
    pass


def stores():
    return [Shed(), Yard()]
