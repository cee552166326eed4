from depot import unit


def test_unit():
    assert (unit.f(unit.Once()), unit.f(None)) == (1, None)
