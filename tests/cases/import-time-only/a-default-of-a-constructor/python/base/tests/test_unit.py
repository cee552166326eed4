from depot import unit


def test_unit():
    assert unit.Crate(2).size == 2
