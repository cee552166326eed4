from depot import unit


def test_unit():
    assert unit.total([1, 2]) == 3
