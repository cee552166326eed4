from depot import unit


def test_unit():
    assert "box" in unit.KINDS
