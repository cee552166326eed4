from depot import unit


def test_unit():
    assert unit.size("box") == 6
