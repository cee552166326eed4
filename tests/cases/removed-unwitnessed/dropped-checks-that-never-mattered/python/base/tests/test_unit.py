from depot.unit import *


def test_unit():
    assert ships(True, False) and not ships(False, False)
    assert first([1]) == 1
    assert counts([1]) == [1]
    assert send([], "dock") == ["dock"]
