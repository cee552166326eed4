"""PYTEST_DONT_REWRITE"""


def plain(function):
    if set(function.__code__.co_names) - {"AssertionError"}:
        raise TypeError("cannot compile")
    return function


def check(count):
    assert count == 2


def test_count():
    plain(check)(2)
