def constant(function):
    """Works a function out as its module loads."""
    if function.__code__.co_names:
        raise TypeError(f"unit.py: {function.__name__} is not constant")
    return function()


@constant
def dozen():
    return 12


@constant
def score():
    return 20


def pack(count):
    return count * dozen + score
