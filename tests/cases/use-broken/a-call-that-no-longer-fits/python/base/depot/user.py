from depot.unit import Crate, label, weigh


def heavy():
    return weigh(9)


def shout():
    return label("a", upper=True)


def blue():
    return Crate(1, "blue")
