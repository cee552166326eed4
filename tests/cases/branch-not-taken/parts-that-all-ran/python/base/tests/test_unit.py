from depot import unit


def test_unit():
    assert [unit.f(3), unit.f(1), unit.f(0)] == [[1], 2, 0]
