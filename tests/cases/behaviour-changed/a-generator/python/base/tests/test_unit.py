from depot.unit import shelves


def test_unit():
    assert len(list(shelves(3))) == 3
