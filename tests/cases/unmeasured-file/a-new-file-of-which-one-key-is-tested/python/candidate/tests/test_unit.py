from depot.unit import read


def test_pallet():
    assert read()["pallet"] == 480
