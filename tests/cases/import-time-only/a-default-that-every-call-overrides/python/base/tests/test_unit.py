from depot import unit


def test_unit():
    assert unit.pack(12, size=4) == 3
