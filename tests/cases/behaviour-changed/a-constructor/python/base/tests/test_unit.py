from depot.unit import Bin


def test_unit():
    bin = Bin(9)
    bin.add(2)
    assert bin.room() > 0
