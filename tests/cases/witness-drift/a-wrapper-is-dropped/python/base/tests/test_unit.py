from depot.unit import crates


def test_crates():
    assert crates(12) == 2
