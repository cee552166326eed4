from depot import unit


def test_unit():
    assert unit.direct() and unit.derived() and unit.default() and unit.member()
