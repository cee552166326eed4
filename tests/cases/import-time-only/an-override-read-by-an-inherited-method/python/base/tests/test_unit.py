from depot import unit


def test_unit():
    assert unit.Pallet().fits(9)
