from depot.unit import roll


def test_roll():
    assert 1 <= roll() <= 600
