from depot.unit import *


def test_unit():
    assert ships(True, False) and not ships(False, False)
    assert name({"name": "nut"}) == "nut"
    assert urgent([1], True) == [] and urgent([9], False) == [9]
