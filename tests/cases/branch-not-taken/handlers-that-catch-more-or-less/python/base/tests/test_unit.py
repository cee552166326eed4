from depot.unit import *


import contextlib


def test_unit():
    assert [wider("nut"), narrower("nut")] == [0, 0]
    with contextlib.suppress(OverflowError):
        wider(float("inf"))
