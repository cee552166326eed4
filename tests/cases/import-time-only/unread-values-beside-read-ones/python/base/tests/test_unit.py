from depot import unit


def test_unit():
    assert unit.rate("de") == 19
    assert unit.fee("small") == 1
    assert unit.least() == 1
    assert unit.tries(2) == 2
