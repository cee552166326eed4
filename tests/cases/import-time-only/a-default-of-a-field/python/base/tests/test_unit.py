from depot import unit


def test_unit():
    assert unit.Crate(2, 3).depth == 3
