from depot import unit


def test_unit():
    assert unit.f(1) and unit.f(51)
