from depot.unit import size


def test_size():
    assert size("box") == 3
