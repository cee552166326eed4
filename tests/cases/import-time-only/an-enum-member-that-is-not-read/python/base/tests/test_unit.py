from depot import unit


def test_unit():
    unit.weigh()
