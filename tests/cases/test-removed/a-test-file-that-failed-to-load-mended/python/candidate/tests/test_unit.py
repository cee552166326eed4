from depot.stock import take

SHELF = 9


def test_shelf():
    assert take(SHELF, 4) == 5
