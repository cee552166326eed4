from depot.unit import Bin


def test_empty():
    full = Bin(3)
    full.empty()
    assert full.count == 0
