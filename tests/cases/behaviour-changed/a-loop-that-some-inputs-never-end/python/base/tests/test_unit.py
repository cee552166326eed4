from depot.unit import halvings


def test_unit():
    assert halvings(4) == 2
