from depot import ways


def test_spread():
    assert ways.spread(1, 2) == 3


def test_spread_again():
    assert ways.spread(2, 2) == 4


def test_half():
    assert ways.half(None) == 0


def test_fork():
    assert ways.in_a_fork(2) == 4
