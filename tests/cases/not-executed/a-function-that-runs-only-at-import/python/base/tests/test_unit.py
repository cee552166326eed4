from depot import unit


def test_unit():
    assert unit.__name__ == "depot.unit"
