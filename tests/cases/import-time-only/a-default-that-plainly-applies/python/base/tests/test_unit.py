from depot import unit


def test_unit():
    assert unit.pack(12) == 2
