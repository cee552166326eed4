from depot import unit


def test_unit():
    assert unit.fee(150, True) == 0
    assert unit.fee(50, True) == 5
    assert unit.names([{"name": "a", "public": True}]) == ["a"]
