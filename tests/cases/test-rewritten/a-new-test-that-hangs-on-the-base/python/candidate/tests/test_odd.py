from depot import unit


def test_unit():
    assert unit.wait(3) == -1
