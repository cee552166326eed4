from depot import unit


def test_unit():
    assert unit.Parcel().fits(1)
