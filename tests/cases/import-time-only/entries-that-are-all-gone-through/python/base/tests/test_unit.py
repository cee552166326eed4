from depot import unit


def test_unit():
    assert min(unit.SIZES.values()) == 6
