from depot.unit import Bin


def test_holds():
    assert Bin(5).holds(5)
