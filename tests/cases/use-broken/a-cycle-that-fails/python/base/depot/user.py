from depot import unit


class Shed(unit.Store):
    pass
