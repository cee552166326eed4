from depot.unit import read


def test_crate():
    assert read()["crate"] == 24


def test_pallet():
    assert read()["pallet"] == 480
