from depot.unit import *


def test_unit():
    assert [total([]), total([2])] == [0, 2]
    assert is_large(10) and not is_large(0)
    assert ships(True, False)
    assert label("") == "none"
