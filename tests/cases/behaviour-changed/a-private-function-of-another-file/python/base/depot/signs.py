from depot.unit import _shout


def sign(text):
    return _shout(text)
