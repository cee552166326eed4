from depot.unit import read


def test_crate():
    assert read()["crate"] == 12
