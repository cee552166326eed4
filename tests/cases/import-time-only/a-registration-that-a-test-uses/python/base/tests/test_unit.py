from depot import unit


def test_unit():
    assert unit.KINDS[0]
