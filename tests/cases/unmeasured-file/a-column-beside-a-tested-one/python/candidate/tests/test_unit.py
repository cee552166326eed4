from depot.unit import read


def test_weight():
    assert read("weight") == []
