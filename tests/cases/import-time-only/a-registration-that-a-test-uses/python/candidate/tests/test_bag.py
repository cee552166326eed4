from depot import unit


def test_bag():
    assert "bag" in unit.KINDS
