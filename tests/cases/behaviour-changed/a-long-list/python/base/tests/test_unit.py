from depot.unit import fits


def test_fits():
    assert fits([1, 2])
